"""The results as Markdown, aligned so that it also reads well in a terminal."""

from collections import defaultdict

from .ours import FFT_SECTIONS
from .results import CALLBACKS, CUFFT, OURS, SEPARATE, Record, Results
from .targets import Target, targets

LEGEND = (
    "Times are in ms a call. `copies` is our time over a plain copy's of as many bytes; `vs` is "
    "our speed over the peer's, so below 1 is a loss. Errors are relative L2."
)


def markdown(results: Results) -> str:
    parts = [f"# {results.title()}", LEGEND]
    for section in results.sections():
        seed = f" (seed {results.setup['seed']})" if section == "random" else ""
        parts += [f"## {section}{seed}", _section(results, section)]
    if failures := _failures(results):
        parts += ["## Not timed, or wrong", failures]
    if rows := [
        [t.figure, _number(t.value, ".3f"), _limit(t), t.verdict()] for t in targets(results)
    ]:
        header = ["figure", "measured", "target", "verdict"]
        parts += [
            "## Targets (for an NVIDIA H100 and 512 MiB, or in `cpu` for a CPU)",
            _table([header, *rows]),
        ]
    return "\n\n".join(parts) + "\n"


def _section(results: Results, section: str) -> str:
    names, peers = results.names(section), results.peers(section)
    records = {
        library: [results.best(section, name, library) for name in names]
        for library in (OURS, *peers)
    }
    columns = {"row": names}
    for library, line in records.items():
        columns[library] = [_time(record) for record in line]
    if section in FFT_SECTIONS and section != "single":
        columns["copies"] = [_number(results.copies(section, name), ".2f") for name in names]
    for peer in peers:
        columns[f"vs {peer}"] = [_number(results.speed_up(section, n, peer), ".2f") for n in names]
    if section == "pipelines":
        for variant in (SEPARATE, CALLBACKS):
            timed = {r.name: _time(r) for r in results.of(section) if r.variant == variant}
            columns[f"{CUFFT} {variant}"] = [timed.get(name, "") for name in names]
    for library, line in records.items():
        columns[f"{library} error"] = [_number(record.error, ".1e") for record in line]
    filled = [[title, *cells] for title, cells in columns.items() if any(cells)]
    return _table([list(row) for row in zip(*filled, strict=True)])


def _failures(results: Results) -> str:
    rows = defaultdict(list)
    for record in results.records:
        if record.status != "ok":
            who = f"{record.library} {record.variant or ''}".strip()
            rows[who, record.status, record.failure or "not reached"].append(record.name)
    return "\n".join(
        f"- {who}, {status} on {', '.join(names) if len(names) <= 5 else f'{len(names)} rows'}: {why}"
        for (who, status, why), names in rows.items()
    )


def _time(record: Record) -> str:
    if record.time is not None:
        return f"{record.time * 1e3:.{3 if record.time >= 1e-4 else 4}f}"
    # A record without a cause is of a row that this library was never given.
    return "" if record.status == "missing" and not record.failure else record.status


def _limit(target: Target) -> str:
    return "" if target.limit is None else f"{target.relation} {target.limit:.3g}"


def _number(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _table(rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * width for width in widths]
    lines = (map(str.ljust, row, widths) for row in (rows[0], rule, *rows[1:]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
