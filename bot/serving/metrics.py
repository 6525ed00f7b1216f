"""Figures for Prometheus. No label holds a person, a chat or a text."""

from collections.abc import Iterator
from datetime import date

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from adapters.base import Core
from bot.app import Myna
from bot.serving import health
from bot.store import event_queue, questions, tallies

_counted = CollectorRegistry()
ProcessCollector(registry=_counted)

RECEIVED = Counter("myna_events_received", "Events that were stored.", ["platform", "kind"], registry=_counted)
FAILURES = Counter("myna_failures", "Events that got no proper reply.", ["platform", "stage"], registry=_counted)
REPLY_SECONDS = Histogram(
    "myna_reply_seconds",
    "From storing an event to having sent its reply.",
    ["platform"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600),
    registry=_counted,
)

_TALLIES = {
    "asked": "Questions that the bot was asked.",
    "answered": "Questions that it answered.",
    "helped": "Answers that their asker marked as helpful.",
    "wrong": "Answers that their asker marked as wrong.",
}


def exposition(app: Myna, core: Core) -> bytes:
    """It asks the database, so call it from a thread."""
    return generate_latest(_counted) + generate_latest(_Readings(app, core))


class _Readings(Collector):
    def __init__(self, app: Myna, core: Core) -> None:
        self._app, self._core = app, core

    def collect(self) -> Iterator[Metric]:
        app, parts = self._app, health.parts(self._app.kb, self._app.platforms)
        up = GaugeMetricFamily("myna_up", "1 if this part works.", labels=["part"])
        for part, works in parts.items():
            up.add_metric([part], works)
        yield up
        yield GaugeMetricFamily("myna_processes", "Processes that serve this bot.", self._core.processes)
        yield GaugeMetricFamily(
            "myna_training", "1 while this process has a training going.", app.trainer.running.locked()
        )
        if parts["model"] and (model := app.kb.current.model):
            yield GaugeMetricFamily("myna_model_version", "The version that answers.", model.version)
            with app.db.read() as connection:
                waiting, unlabelled = event_queue.count(connection), questions.count(connection)
                totals = tallies.totals(connection, date.min, "platform")
            yield GaugeMetricFamily("myna_events_waiting", "Events that no process has answered yet.", waiting)
            yield GaugeMetricFamily("myna_questions_to_review", "Questions that wait for a label.", unlabelled)
            for count, meaning in _TALLIES.items():
                total = CounterMetricFamily(f"myna_questions_{count}", meaning, labels=["platform"])
                for row in totals:
                    total.add_metric([row.platform], getattr(row, count))
                yield total
