"""An evaluation as one HTML page that needs no other file, no script and no network."""

from collections import Counter
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from nlp.archive import Manifest
from nlp.evaluation.advice import Advice
from nlp.evaluation.comparison import Trial
from nlp.evaluation.measures import Outcome, measure
from nlp.faq.intents import Example
from nlp.report.charts import curves, histogram
from nlp.report.matrix import matrices

_WEAKEST = 8


def render_report(
    manifest: Manifest,
    examples: Sequence[Example],
    outcomes: Sequence[Outcome],
    tested_on: str,
    advice: Sequence[Advice] = (),
    trials: Sequence[Trial] = (),
    caveats: Sequence[str] = (),
) -> str:
    """`examples` are what the model learns from, and `tested_on` says where the outcomes come from."""
    templates = Environment(
        loader=PackageLoader("nlp.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["share"] = lambda share: "–" if share is None else f"{share:.1%}"
    models = {model.kind: model for model in (*(trial.manifest for trial in trials), manifest)}
    measures = measure(outcomes)
    return templates.get_template("page.html").render(
        manifest=manifest,
        tested_on=tested_on,
        measures=measures,
        scores={score.tag: score for score in measures.intents},
        weakest=sorted((score for score in measures.intents if score.f1 < 1), key=lambda score: score.f1)[:_WEAKEST],
        caveats=caveats,
        advice=advice,
        trials=trials,
        sizes=Counter(tag for _, tag in examples).most_common(),
        lengths={
            "Examples": histogram([len(text) for text, _ in examples]),
            "Tested messages": histogram([len(example.text) for example, _ in outcomes]),
        },
        curves={kind: curves(model.history) for kind, model in models.items() if model.history},
        matrices=matrices(outcomes),
    )
