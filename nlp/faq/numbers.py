"""Numbers in a message: digits in any language, and the common English, Korean and Chinese words."""

import re
from collections.abc import Iterator
from decimal import Decimal

_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve"
_KOREAN = "영 하나 둘 셋 넷 다섯 여섯 일곱 여덟 아홉 열"
_WORDS = {
    word: value
    for words in (_ENGLISH, _KOREAN, "零 一 二 三 四 五 六 七 八 九")
    for value, word in enumerate(words.split())
}
_WORDS |= {"한": 1, "두": 2, "세": 3, "네": 4, "两": 2, "兩": 2}
_UNITS = {"十": 10, "십": 10, "百": 100, "백": 100, "千": 1000, "천": 1000, "万": 10_000, "萬": 10_000, "만": 10_000}
_UNIT = f"[{''.join(_UNITS)}]"
_DIGITS = "[0-9]{1,30}(?:[.,][0-9]{1,30}){0,9}"
_LONGER_ENGLISH = r"[ -](?:hundred|thousand|million)"
_NUMBER = re.compile(
    rf"(?<![a-z0-9.,])(?:-(?<![^\s]-))?{_DIGITS}"
    rf"(?:{_UNIT}{{1,2}}(?: ?{_DIGITS}{_UNIT}{{1,2}}){{0,4}}[0-9]{{0,4}})?(?![0-9])"
    rf"|(?<![\w-])(?<!ty )(?<!this )(?<!that )(?<!which )(?:{_ENGLISH.replace(' ', '|')})(?![\w-]|{_LONGER_ENGLISH})"
    # Korean and Chinese number words are also parts of other words, so they count before a measure word or alone.
    r"|(?<!\w)(?<!열 )(?:한|두|세|네|다섯|여섯|일곱|여덟|아홉|열)(?= ?(?:개|명|장|번|잔|권|시간|달|살|마리))"
    r"|(?<!\w)(?:하나|둘|셋|넷|다섯|여섯|일곱|여덟|아홉|열)(?=(?:이?요|만)?\W*$)"
    r"|[零一二两兩三四五六七八九十][零一二两兩三四五六七八九十百千万萬]{0,15}(?=[个個位张張件本份杯天次人元块塊岁歲号號]|\W*$)"
)
_PART = re.compile(rf"{_DIGITS}|\S")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3}){2,})")


def find_numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """Start, end and value in plain digits of each number in lower-case text."""
    for match in _NUMBER.finditer(text):
        if value := _value(match[0].removeprefix("-")):
            yield match.start(), match.end(), f"-{value}" if match[0].startswith("-") else value


def _value(written: str) -> str:
    if written in _WORDS:
        return str(_WORDS[written])
    if re.fullmatch(_DIGITS, written):
        return _plain(written)
    total = group = digit = Decimal(0)
    for part in _PART.findall(written):
        if _UNITS.get(part) == 10_000:
            total, group, digit = total + (group + digit) * 10_000, Decimal(0), Decimal(0)
        elif part in _UNITS:
            group, digit = group + (digit or 1) * _UNITS[part], Decimal(0)
        elif part in _WORDS:
            digit = digit * 10 + _WORDS[part]
        elif plain := _plain(part):
            digit = Decimal(plain)
        else:
            return ""
    if written[-1] in _WORDS and written[-2:-1] in _UNITS:
        digit *= _UNITS[written[-2]] // 10  # 一百五 is 150; 105 is 一百零五
    return f"{(total + group + digit).normalize():f}"


def _plain(digits: str) -> str:
    """`1,000` is 1000 and `1,5` is 1.5. A date or a version such as `1.2.3` is no number."""
    if _THOUSANDS.fullmatch(digits):
        return digits.replace("," if "," in digits else ".", "")
    digits = digits.replace(".", "") if re.fullmatch(r"\d{1,3}(\.\d{3})+,\d+", digits) else digits
    digits = digits.replace(",", ".")
    return digits if digits.count(".") < 2 else ""
