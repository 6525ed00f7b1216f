import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.faq.intents import Intent
from nlp.faq.merging import merge_intent
from nlp.faq.renames import find_renames
from tests.nlp.faq.samples import quick


def answering(letters):
    return Intent("tag", responses={"": tuple(letters)} if letters else {})


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged", "overruled"),
    [
        ("ab", "Ab", "aB", "AB", False),
        ("ab", "abc", "abd", "abcd", False),
        ("ab", "b", "a", "", False),
        ("ab", "xb", "xb", "xb", False),
        ("ab", "xb", "yb", "yb", True),
        ("ab", "xb", "b", "b", True),
        ("ab", "b", "yb", "by", True),
        ("ab", "x", "yb", "y", True),
        ("", "x", "y", "y", True),
        ("a", "x", "", "", True),
    ],
)
def test_responses_merge_one_by_one_and_rewrites_never_take_turns(base, ours, theirs, merged, overruled):
    assert merge_intent(*map(answering, (base, ours, theirs))) == (answering(merged), overruled)


def test_taking_away_each_others_last_place_does_not_open_an_intent_to_all():
    base, ours, theirs = (Intent("tag", only_in=places) for places in (("1", "2"), ("1",), ("2",)))
    assert merge_intent(base, ours, theirs) == (theirs, True)


texts = st.lists(st.sampled_from("abcdef"), unique=True).map(tuple)


@quick
@given(texts, texts, texts)
def test_each_sides_added_patterns_stay_and_its_removed_ones_go(base, ours, theirs):
    merged, overruled = merge_intent(*(Intent("tag", patterns) for patterns in (base, ours, theirs)))
    assert sorted(merged.patterns) == sorted({*ours, *theirs} - ({*base} - ({*ours} & {*theirs}))) and not overruled


@quick
@given(texts, texts, texts)
def test_no_response_is_lost_unnoticed(base, ours, theirs):
    merged, overruled = merge_intent(*map(answering, (base, ours, theirs)))
    kept = set(merged.responses_in([]))
    assert kept >= {*theirs} - {*base} and (overruled or kept >= {*ours} - {*base})
    assert kept.isdisjoint({*base} - ({*ours} & {*theirs}))


def test_a_rename_is_known_by_wordings_or_a_long_answer_but_not_by_a_short_one():
    long = {"": ("On the first day of every month.",)}
    gone = [Intent("a", ("one", "two")), Intent("b", ("when",), long), Intent("c", ("free",), {"": ("Yes.",)})]
    new = [Intent("x", ("One?", "2", "3")), Intent("y", ("date",), long), Intent("z", ("open",), {"": ("Yes.",)})]
    assert find_renames(gone, new) == {"x": "a", "y": "b"}
