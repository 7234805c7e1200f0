"""Each interface as a set of lines, of which none may go. scripts/check-release sets the environment.

Run as a program, it records the Rust API and the flags, whose release would take minutes to build.
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
TARGET = Path(os.environ["TARGET"])
COMMAND = TARGET / "debug/clspectra"


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def rust_api():
    """Every public item with its signature, and the traits that each type implements."""
    everything = ["--workspace", "--locked", "--features", os.environ["FEATURES"]]
    environment = os.environ | {"RUSTDOC": str(HERE / "public_api/rustdoc")}
    output_of("cargo", "doc", "--quiet", "--no-deps", *everything, env=environment)
    lister = [f"--manifest-path={HERE}/public_api/Cargo.toml", f"--target-dir={TARGET}/public-api"]
    listing = output_of(
        "cargo", "run", "--quiet", "--locked", *lister, TARGET / "doc/clspectra.json"
    )
    # The private modules that seal traits are free to move.
    listing = re.sub(r"clspectra::[\w:]*sealed::", "sealed::", listing)
    # No program can name the unstable traits, and none can rely on a trait's absence.
    no_promise = re.compile(r"core::marker::(Freeze|UnsafeUnpin) for|^impl(<.*>)? !")
    return {line for line in listing.splitlines() if not no_promise.search(line)}


def flags(*subcommand):
    """Each subcommand, and each of its flags with whether it takes a value, its choices and its default."""
    text = output_of(COMMAND, *subcommand, "-h")
    prefix = " ".join(["clspectra", *subcommand])
    lines = {prefix}
    for heading, body in re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", text, re.MULTILINE):
        entries = re.split(r"^ {2,6}(?=\S)", body, flags=re.MULTILINE)[1:]
        for place, entry in enumerate(entries, 1):
            form, *meaning = re.split(r"\s{2,}", entry, maxsplit=1)
            if heading == "Commands":
                lines |= set() if form == "help" else flags(*subcommand, form)
                continue
            names = re.findall(r"(?:^|, )(--?[\w-]+)", form) or [f"argument {place}"]
            facts = ["takes a value" if "<" in form or "[" in form else "is a switch"]
            facts += ["repeats"] if "..." in form else []
            for choices in re.findall(r"\[possible values: (.*?)\]", "".join(meaning)):
                facts += [f"can be {choice}" for choice in choices.split(", ")]
            # A default of several words is prose.
            defaults = re.findall(r"\[default: (\S+)\]", "".join(meaning))
            facts += [f"is {default} by default" for default in defaults]
            lines |= {f"{prefix}: {name} {fact}" for name in names for fact in facts}
    (usage,) = re.findall(r"^Usage: .*", text, re.MULTILINE)
    required = re.sub(r"\[.*?\](\.\.\.)?", "", usage.removeprefix(f"Usage: {prefix}"))
    required = re.sub(r"<.*?>(\.\.\.)?", "VALUE", required).split()
    # An argument that has become optional can still be given.
    enough = [required, required + ["VALUE"] * len(re.findall(r"\[(?!OPTIONS)\w+\]", usage))]
    return lines | {f"{prefix}: needs only {' '.join(words) or 'its name'}" for words in enough}


def c_header(text):
    """The macros and the prototypes, as GCC understands them."""
    with TemporaryDirectory() as folder:
        Path(folder, "header.c").write_text(text)
        macros = output_of("gcc", "-E", "-dM", "header.c", cwd=folder)
        output_of("gcc", "-fsyntax-only", "-aux-info", "prototypes", "header.c", cwd=folder)
        prototypes = Path(folder, "prototypes").read_text()
    return {
        *re.findall(r"^#define CLSPECTRA_.*", macros, re.MULTILINE),
        *re.findall(r"^typedef .*", text, re.MULTILINE),
        *re.findall(r"extern .*", prototypes),
    }


def c_symbols():
    library = TARGET / "debug/libclspectra_capi.so"
    return set(output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split())


if __name__ == "__main__":
    for name, lines in [("rust-api.txt", rust_api()), ("flags.txt", flags())]:
        (HERE / name).write_text("".join(f"{line}\n" for line in sorted(lines)))
