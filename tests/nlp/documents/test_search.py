import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.documents.files import File
from nlp.documents.passages import passages_of
from nlp.documents.quoting import LONGEST, SHORT, excerpt
from nlp.documents.search import Index, load_models, passage_terms, vectors_of
from nlp.documents.terms import WordIndex, terms_of
from tests.nlp.documents.manual import MANUAL

POST = """Running out of disk
Hi all, we moved offices last week and the colleague who set this up has left. Version 2.4 on Debian.
How long does Kiln keep a snapshot before deleting it?
```
WARN retrying request id=8f3a
```
Thanks in advance!"""


@pytest.fixture(scope="module")
def index():
    files = [File(name, "markdown", text.encode()) for name, text in MANUAL.items()]
    files.append(File("old/snapshots.md", "markdown", MANUAL["guide/snapshots.md"].encode()))
    models, passages = load_models(), [passage for file in files for passage in passages_of(file)]
    return Index(models, passages, vectors_of(models.encoder, passages), list(map(passage_terms, passages)))


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("How long are snapshots kept?", "Retention"),
        ("how do i remove kiln completely", "Uninstalling"),
        ("월간 보고서는 어떻게 인쇄하나요?", "인쇄"),
        ("许可证一年能转让几次？", "转让"),
        ("스냅샷은 며칠 동안 보관되나요?", "Retention"),
        ("¿Cómo puedo limitar la velocidad de subida?", "Bandwidth"),
        (POST, "Retention"),
    ],
)
def test_a_question_in_any_language_finds_its_passage(index, question, heading):
    found = index.search(question)
    assert found.passages[0].heading == found.likely[0].heading == heading
    assert found.sure or not question.isascii()
    assert len({passage.text for passage in found.passages}) == 3


@pytest.mark.parametrize(
    "text", ["What is the best pizza in town?", "hello", "점심 뭐 먹지?", "", "👍", "\ud800", "It rains. " * 9999]
)
def test_what_the_documents_do_not_cover_is_neither_quoted_nor_offered(index, text):
    found = index.search(text)
    assert not found.sure and not found.likely


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("encrypting", "encrypted"),
        ("upload", "maxUploadSpeed"),
        ("보고서는", "보고서를"),
        ("CAFE", "café"),
        ("настройки", "настройка"),
    ],
)
def test_words_match_whatever_their_ending_case_and_accents(question, text):
    scores = WordIndex([terms_of("other things"), terms_of(text)]).scores(terms_of(question))
    assert scores[0] == 0 < scores[1]


def test_a_question_about_something_else_by_name_counts_for_less(index):
    named, plain = (index.search(f"How long does {name} keep a snapshot?").evidence for name in ("Zorbix", "zorbix"))
    assert named < plain - 3


def test_a_quote_is_the_sentences_around_the_answer_in_any_language(index):
    filler = "The window has a blue frame and a round button. " * 14
    text = f"{filler}A lost passphrase cannot be recovered. {filler}".strip()
    for question in ("Can I recover my passphrase?", "密码丢了还能找回吗？"):
        quote = excerpt(index, question, text)
        assert quote.startswith("… A lost passphrase cannot be recovered.") and quote.endswith(". …")
        assert len(quote) < SHORT + 5


def test_a_quote_has_a_row_with_its_header_and_a_command_with_its_words(index):
    rows = "\n".join(f"option{number} | It does a thing. And another." for number in range(30))
    assert excerpt(index, "option5", f"**Name** | **Use**\n{rows}").startswith("**Name** | **Use**\noption5 | It")
    code = "```\n" + "kiln purge --all\n" * 40 + "```"
    assert excerpt(index, "How to remove it?", f"To remove it, run:\n\n{code}") == f"To remove it, run:\n\n{code}"


@given(
    st.lists(
        st.sampled_from(["Kiln is fast. ", "\n", "\na | b\n", "\n```\n" + "kiln\n" * 400 + "```\n", "kiln " * 99]),
        max_size=9,
    )
)
def test_a_quote_fits_a_message_and_leaves_no_code_open(index, parts):
    quote = excerpt(index, "kiln", "".join(["Kiln.\n", *parts]).strip())
    assert 0 < len(quote) < LONGEST + 50 and quote.count("```") % 2 == 0
