from bot.store import messages, questions
from tests.store.conftest import said


def test_worth_replaces_priority_and_feedback_adds_to_both(db):
    batch = [said(text, str(event)) for event, text in enumerate(["one", "two", "three"])]
    with db.write() as connection:

        def order():
            return [row.text for row in questions.worthiest(connection, 3)]

        logged = zip(batch, messages.add(connection, batch), strict=True)
        questions.add(connection, [questions.Asking(one.question, n, 1 / n, True) for one, (n, _) in logged])
        assert order() == ["one", "two", "three"]
        questions.set_worths(connection, {batch[0].question: 0.1, batch[2].question: 0.9})
        assert order() == ["three", "two", "one"]
        questions.reopen(connection, messages.get(connection, 1), 2.0)
        assert order() == ["one", "three", "two"]
        questions.set_worths(connection, {batch[0].question: 0.0})
        assert order() == ["one", "two", "three"]
