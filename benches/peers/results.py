"""The JSON file that `clspectra bench` starts and the peers add to."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

FORMAT_VERSION = 1
OURS, CUFFT, VKFFT, CUDA = "clspectra", "cuFFT", "VkFFT", "CUDA"
# Our own plans without vendor capabilities, timed beside the default ones.
PORTABLE = "portable"
CUB, ONE_THREAD = "CUB", "one CPU thread"
CLFFT, RUSTFFT = "clFFT", "RustFFT"
# Our library with clFFT's interface.
STAND_IN = "stand-in"
RUST, CUPY, TORCH = "from Rust", "CuPy", "PyTorch"
SCIPY_ONE_CORE, SCIPY_ALL_CORES = "SciPy on one core", "SciPy on all cores"
WITH_TABLE, WITHOUT_TABLE = "with its twiddle table", "without its twiddle table"
SEPARATE, CALLBACKS = "with separate kernels", "with callbacks"

Status = Literal["pending", "ok", "failed", "skipped", "missing"]


class CompareError(Exception):
    """A fault that the user can mend."""


@dataclass(frozen=True)
class Record:
    """One library on one row; cli/src/bench/report.rs explains the fields."""

    section: str
    name: str
    library: str
    variant: str | None = None
    status: Status = "pending"
    seconds: dict[str, float] | None = None
    error: float | None = None
    bytes: int | None = None
    batch: int | None = None
    calls: int | None = None
    description: str | None = None
    capabilities: list[str] | None = None
    rates: dict[str, float | None] | None = None
    failure: str | None = None

    @property
    def time(self) -> float | None:
        """The median seconds of a call, if its result was right."""
        return self.seconds["median"] if self.seconds and self.status == "ok" else None

    def same_work(self, library: str, variant: str | None = None) -> "Record":
        """This row, still to be done by another library."""
        row = Record(self.section, self.name, library, variant)
        return replace(row, bytes=self.bytes, batch=self.batch, calls=self.calls)

    def timed(self, seconds: dict[str, float]) -> Self:
        return replace(self, status="ok", seconds=seconds)

    def failed(self, cause: object, status: Status = "failed") -> Self:
        text = f"{type(cause).__name__}: {cause}" if isinstance(cause, Exception) else str(cause)
        return replace(self, status=status, failure=" ".join(text.split())[:300])


@dataclass
class Results:
    path: Path
    setup: dict[str, Any]
    records: list[Record] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            setup = json.loads(path.read_text())
            if setup["format_version"] != FORMAT_VERSION:
                raise CompareError(f"{path} is not of format version {FORMAT_VERSION}")
            records = [Record(**fields) for fields in setup.pop("records")]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CompareError(f"cannot read results from {path}: {error}") from error
        return cls(path, setup, records)

    def add(self, record: Record) -> None:
        """Saves at once, so that a later failure loses nothing."""
        self.records.append(record)
        draft = self.path.with_suffix(".part")
        draft.write_text(json.dumps({**self.setup, "records": list(map(asdict, self.records))}))
        draft.replace(self.path)

    def take(self, *sections: str) -> list[Record]:
        """Removes the sections' records, and gives them."""
        taken = self.of(*sections)
        self.records = [record for record in self.records if record.section not in sections]
        return taken

    def sections(self) -> list[str]:
        return list(dict.fromkeys(record.section for record in self.records))

    def names(self, section: str) -> list[str]:
        return list(dict.fromkeys(record.name for record in self.of(section)))

    def peers(self, section: str) -> list[str]:
        return list(dict.fromkeys(r.library for r in self.of(section) if r.library != OURS))

    def of(self, *sections: str) -> list[Record]:
        return [record for record in self.records if record.section in sections]

    def best(self, section: str, name: str, library: str) -> Record:
        """The library's fastest variant on a row."""
        found = [r for r in self.of(section) if (r.name, r.library) == (name, library)]
        absent = Record(section, name, library, status="missing")
        return min(found, key=lambda record: record.time or float("inf"), default=absent)

    def speed_up(self, section: str, name: str, peer: str, side: str = OURS) -> float | None:
        """How many times as fast as the peer our side is."""
        ours, theirs = (self.best(section, name, library).time for library in (side, peer))
        return theirs / ours if ours and theirs else None

    def copies(self, section: str, name: str) -> float | None:
        """Our time over that of the fastest plain copy, at that copy's rate for the row's size."""
        ours = self.best(section, name, OURS)
        rates = [copy.bytes / copy.time for copy in self.of("copy") if copy.bytes and copy.time]
        return ours.time * max(rates) / ours.bytes if rates and ours.time and ours.bytes else None

    def title(self) -> str:
        setup = self.setup
        portable = ", no vendor capabilities" if setup["portable"] else ""
        return (
            f"{setup['device']}, driver {setup['driver']}, clspectra {setup['version']}, "
            f"{setup['bytes'] >> 20} MiB of input{portable}"
        )
