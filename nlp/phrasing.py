"""What the form of a chat message tells: that more is coming, that it leans on the one before, or that it objects.

The rules are for English, Korean and Chinese. In other languages, punctuation and length still count.
"""

import re
import unicodedata

from nlp.features.posts import width

_LONGEST_FRAGMENT = 200
_SHORTEST_WHOLE_QUESTION = 16
_LONGEST_FOLLOW_UP = 48
_MOST_WORDS_OF_A_SUBJECT = 4
"""The lengths are widths, in which a Korean or Chinese character counts three."""

_CANNOT_END = re.compile(
    r"(?:[,、]|\b(?:an?|the|my|our|your|and|but|or|because|if|i|i'm|i've)|\w[을를은는]|그리고|就是|但是|可是|因为|我的)$"
)
_SELDOM_ENDS = re.compile(
    r"(?::|\.\.|\b(?:so|of|about|to|with|how|can you|is there"
    r"|(?:how|where|when|what|why) (?:do|does|can|is|are|much|long)(?: you| we| it)?)"
    r"|[는은인한런근]데|혹시|저기요?|제가|\w에서|[려하했되]고|[해어아래]서|[하려되으]면|어떻게"
    r"|然后|那个|请问|想问|问一?下|我想|关于|怎么|如何)$"
)
_PREAMBLE = re.compile(
    r"(?:(?:hi|hey|hello|ok|so|um+|sorry)\W+)*(?:(?:can|could) (?:some|any)(?:one|body) help|(?:can|could) you help"
    r"|(?:can|may) i ask|(?:is )?any(?:one|body) (?:here|there|around)|are you there|(?:i have a |quick )question)"
    r"(?: me| out| you| something| a question| please| with (?:this|something))*\W*$"
    r"|.{0,12}(?:질문|여쭤|물어봐도|계세요|계신가요|도와주|在吗|有人|问个|问一个|个问题|帮帮我|帮个忙).{0,8}$"
)
_QUESTION = re.compile(
    r"\?\W*$|^(?:how|what|what's|whats|where|when|why|who|which|can|could|do|does|is|are|will)\b(?: \S+){3}"
    r"|(?:나요|가요|까요?|[吗嗎呢])\W*$"
)
_GOES_ON = re.compile(
    r"(?:(?:for|to|with|from|on|in|at|of|because|since|i mean) |因为)[^?]*$"
    r"|[^?]*(?:말이에요|말입니다|거든요|的那个)\W*$"
    r"|(?:please|pls|plz|asap|if possible|부탁\w*|제발요?|빨리요?|拜托了?|麻烦了?|any(?: ideas?| help|one)"
    r"|(?:so )?what (?:do|should|can) i do(?: now)?"
    r"|(?:어떻게|어떡) ?[하해]\w*|도와 ?주세요|[该該]?怎[么麼][办辦][啊呀呢]?)\W*$"
)
_FILLER = r"(?:(?:ok(?:ay)?|oh|ah|hmm+|thanks|thank you|cool|great|아|네|好的?|哦|嗯|谢谢)\W+)*"
_HOW_IS_IT = "(?:어때요?|어떤가요|어떻게 (?:해|하나|되나)요?|되나요|돼요)"
_ASKS_BY_ITSELF = re.compile("多少|多久|[怎什][么麼]|[哪几幾谁誰]|如何|어떻게|어디|언제|얼마")
_FOLLOW_UPS = [
    re.compile(rf"{_FILLER}(?:{form})\W*")
    for form in (
        r"(?:(?:and|but|so) )?(?:(?:what|how) about|what if (?:i'm|i am|it's)|same (?:thing|question)|and|but|also)"
        r"\W+(?!(?:how|what|where|when|why|who|which|can|could|do|does|is|are|i)\b)(?P<subject>.+?)(?: then| too)?",
        r"(?P<subject>(?:on|in|for|with|from|to|at) .+?)(?: then| too)?\?",
        r"(?:그럼|그러면|그리고|근데)? ?(?P<subject>.+?)(?:에서|에|으로|로|의 경우)?(?:[은는도](?:요|\?)|이?라?면요)",
        rf"(?:그럼|그러면) (?P<subject>.+?)(?:에서|으로|로)?[은는도] {_HOW_IS_IT}",
        rf"(?P<subject>.+?)(?:에서|으로|로)[는도] {_HOW_IS_IT}",
        r"(?:그럼|그러면) (?P<subject>\w+?)(?:에서|에|으로|로)?[은는]?요?",
        r"(?:那么?|那麼|还有)?\W*(?:如果是?|要是)?[在用]?(?P<subject>.+?)[上里]?(?:的话|的)?\s*呢",
        r"那么?\W*[在用]?(?P<subject>.+?)[上里]?\?",
    )
]
_REFERS_BACK = re.compile(r"\b(?:it|that|this|them|those|one)\b|그거|그건|그게|그것|거기|그럼|[那这這][个個]|它|^那")
_OBJECTION = re.compile(
    r"(?:(?:no+|nope|nah|sorry|hmm+|but|ok(?:ay)?|thanks|well|unfortunately|actually|ugh"
    r"|아니요?|아뇨|근데|음|不|可是|但是)\W+)*"
    r"(?:(?:i(?:'ve| have)? )?(?:already )?(?:tried|did|done) (?:that|this|it)(?: already)?\W*(?:and |but )?)?"
    r"(?:(?:(?:that|this|it)(?: answer| fix)?(?:'s| is|s)? )?(?:still )?"
    r"(?:(?:did|does|do|is|has|wo) ?n[o']?t (?:really |seem to )?(?:work|help|fix|solve|answer)\w*"
    r"|not (?:work(?:ing)?|helpful|helping|what i (?:asked|meant|need(?:ed)?|wanted)|my question))"
    r"|(?:that|this|it)(?:'s| is|s) (?:wrong|incorrect|useless|not (?:it|right|correct|true)(?=\W*$))"
    r"|wrong answer|wrong(?=\W*$)|no luck|(?:it'?s )?still (?:broken|fail\w+|the same|nothing|no luck)"
    r"|(?:i )?still (?:get(?:ting)?|have|having|see(?:ing)?) (?:the )?same \w+|same (?:error|problem|issue)(?=\W*$)"
    r"|(?:i(?:'ve| have)? )?(?:already (?:tried|did) (?:that|this|it)|(?:tried|did) (?:that|this) already)"
    r"|(?:(?:그거|그건|이거|그래도|여전히|아직도?|계속|그렇게|그대로|이미|해 ?봤는데도?|했는데도?|해 ?봐도|해도)\W*)*"
    r"(?:안 ?[돼되됩됐]\w*|(?:해결|도움)이? ?(?:안 ?[돼되됩됐]|되지 않)\w*|소용 ?없\w*"
    r"|똑같[아은네습]\w*|틀렸\w*|틀린 답\w*)"
    r"|그게 아니\w*|그거 말고\w*"
    r"|(?:(?:这个|這個|这样|那个|这|方法|我?[试試][过過了]+|还是|還是|仍然|依然|也|都|并|根本)\W*)*"
    r"(?:不行|[没沒]有?(?:用|效果?|解[决決]|[帮幫]助)|不管用|不起作用|不好使|不[对對]|答非所问|不是我[问要]的)[啊呀了啦哦的]*(?!\w)"
    r"|[还還]是(?:一[样樣]|报错|不能用)[啊呀的]*"
    r"|(?:eso )?no funcion[aó]|n[aã]o funcion(?:a|ou)|[cç]a (?:ne )?marche pas|(?:das )?funktioniert nicht"
    r"|не (?:работает|помогло))(?: for me| at all| either)?\W*"
)


def breaks_off(text: str, *, understood: bool = False) -> bool:
    """It stops in the middle of a sentence, or only announces a question.

    One that is `understood` as it stands needs a surer sign, as a question may well end in "pay with".
    """
    text = _plain(text)
    if width(text) > _LONGEST_FRAGMENT:
        return False
    return bool(_CANNOT_END.search(text) or (not understood and (_SELDOM_ENDS.search(text) or _PREAMBLE.match(text))))


def is_whole(text: str) -> bool:
    """It is a finished question, or too long to be a part of one."""
    text = _plain(text)
    asks = width(text) >= _SHORTEST_WHOLE_QUESTION and bool(_QUESTION.search(text[-_LONGEST_FRAGMENT:]))
    return width(text) > _LONGEST_FRAGMENT or (asks and not breaks_off(text))


def goes_on(text: str) -> bool:
    """It reads as the tail of a sentence, as "for my last order" does."""
    return width(text) <= _LONGEST_FOLLOW_UP and bool(_GOES_ON.match(_plain(text)))


def new_subject(text: str) -> str:
    """What a short follow-up asks the same question about: "on windows" for "And on Windows?". Else empty."""
    if width(text) > _LONGEST_FOLLOW_UP:
        return ""
    text = _plain(text)
    subject = next((found["subject"].strip() for form in _FOLLOW_UPS if (found := form.fullmatch(text))), "")
    return subject if len(subject.split()) <= _MOST_WORDS_OF_A_SUBJECT and not _ASKS_BY_ITSELF.search(subject) else ""


def refers_back(text: str) -> bool:
    """It is short, and has a word in place of its subject, as in "how long does that take?"."""
    return width(text) <= _LONGEST_FOLLOW_UP and bool(_REFERS_BACK.search(_plain(text)))


def with_subject(text: str, subject: str) -> str:
    """A text that refers back, with a subject in place of the word that stood for one."""
    return _REFERS_BACK.sub(lambda _: subject, _plain(text).removeprefix("and "), count=1)


def after_objection(text: str) -> str | None:
    """What follows a start such as "That didn't work". None for a message that does not start so."""
    text = _plain(text)
    return text[found.end() :] if (found := _OBJECTION.match(text[:_LONGEST_FRAGMENT])) else None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
