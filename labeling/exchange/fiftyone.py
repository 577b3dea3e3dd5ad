"""The `labels.json` of FiftyOne's FiftyOneImageClassificationDataset."""

import json
from typing import Any

from index.errors import WarmerError
from labeling.exchange.records import PREDICTION, DataSet, Entry, Row, Sheet


def render(data: DataSet) -> bytes:
    lines = (f"{json.dumps(_key(entry))}: {json.dumps(_target(entry, data.multi))}" for entry in data.entries)
    return (
        f'{{"classes": {json.dumps(data.classes)}, "labels": {{\n' + ",\n".join(lines) + "\n}}\n"
    ).encode()


def _key(entry: Entry) -> str:
    return entry.id if entry.path is None else f"{entry.path}{entry.fragment}"


def _target(entry: Entry, multi: bool) -> Any:
    labels = [
        {"label": name, "confidence": confidence, "attributes": {"source": entry.source}}
        for name, confidence in entry.scored() or [(None, None)]
    ]
    return labels if multi else labels[0]


def read(content: dict[str, Any], name: str) -> Sheet:
    rows = []
    try:
        for key, target in content["labels"].items():
            for label in target if isinstance(target, list) else [target]:
                classes = () if label["label"] is None else (label["label"],)
                rows.append(Row(key, classes, label["attributes"]["source"] == PREDICTION))
    except (KeyError, TypeError, AttributeError) as error:
        raise WarmerError(f"{name} is not FiftyOne's classification JSON.") from error
    return Sheet(rows, content.get("classes") or [])
