"""Files in and out: the box to drop them in, the list of those in use, and downloads."""

import csv
import io
import math
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import regex
import streamlit as st

from genlab.common import limits
from genlab.common.errors import GenlabError, explain
from genlab.common.wording import count, distinct_names, escape_markdown
from genlab.corpus import ENCODINGS
from genlab.ui.controls import action_button, bind, new_key, select
from genlab.ui.state import Binding, this_tab, workspace
from genlab.workspace.settings import Choice, encoding_choice
from genlab.workspace.uploads import File, Slot, Upload, file_id, sample, sort_out

Taker = Callable[[list[File]], Sequence[str] | None]  # may return why it refused some of them

ROWS = 6  # a longer list of files is a select box
SHOWN_MESSAGES = 3  # the rest are folded
# A refusal stands below its box, which may be the last thing on the screen.
SCROLL_TO_REFUSAL = """<script data-attempt="{attempt}">
setTimeout(() => document.querySelector("[class*='st-key-refusals-'] [role=alert]")
  ?.scrollIntoView({{ block: "center" }}), 100);
</script>"""


def file_box(
    label: str,
    name: str,
    take: Taker,
    *,
    several: bool = True,
    most_bytes: int = limits.FILE_BYTES,
    for_runs: bool = False,
) -> None:
    """A box to drop files in. It hands them to `take` once, and is then empty again.

    Any type is let in, so that an unsupported one is refused with its name and a way out.
    """
    tab, caps = this_tab(), workspace().caps
    megabytes = most_bytes / limits.MB
    if caps:
        megabytes = min(megabytes, caps.max_disk_mb if for_runs else caps.max_upload_mb)

    def hand_over(given: Any) -> None:
        if given:
            files = [(file.name, file.getvalue()) for file in (given if several else [given])]
            offer(name, files, take)
        del tab.bindings[name]  # a new box takes this one's place

    empty: object = [] if several else None
    binding = tab.bindings.setdefault(
        name, Binding(key=new_key(name), value=empty, options=None, save=hand_over)
    )
    binding.save = hand_over
    st.file_uploader(
        label, accept_multiple_files=several, key=binding.key, max_upload_size=math.ceil(megabytes)
    )


def offer(name: str, files: list[File], take: Taker) -> None:
    """Hand files to `take`. Its refusals stay on the page until more files are given."""
    tab = this_tab()
    try:
        tab.refusals[name] = list(take(files) or ())
    except (GenlabError, OSError) as error:
        cause = explain(error)
        if not any(file_name in cause for file_name, _ in files):
            more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
            cause = f"{files[0][0]}{more}: {cause}"
        tab.refusals[name] = [cause]


def show_refusals(name: str) -> None:
    refusals = this_tab().refusals.get(name, [])
    # The container is always there, so that the elements after it keep their places.
    with st.container(key=f"refusals-{name}"):
        _show_messages(refusals, st.error, ":material/error:")
        if refusals:  # each attempt makes a new list, and so a new script, which runs once
            st.html(SCROLL_TO_REFUSAL.format(attempt=id(refusals)), unsafe_allow_javascript=True)


@dataclass(frozen=True, kw_only=True)
class FileList:
    slot: Slot
    label: str  # of the box
    read: Callable[[Upload], object]  # raises if the files cannot be used
    several: bool = True
    most_bytes: int = limits.FILE_BYTES  # of one file; the box states it
    together: bool = False  # whether the files mean something only as a set
    adds: bool = False  # whether new files join the list, until the person says otherwise
    sample_label: str = "Go back to the sample"
    resets: str | tuple[str, ...] = ()  # the prefixes of choices that do not outlive these files
    on_leaving: Callable[[], object] = lambda: None  # called just before those are reset
    on_replaced: Callable[[Upload], object] = lambda upload: None

    @property
    def adding(self) -> Choice[bool]:
        return Choice(f"files.{self.slot}.add", bool, self.adds)

    def own(self) -> Upload | None:
        upload = workspace().upload(self.slot)
        return None if upload == sample(self.slot) else upload

    def in_use(self) -> list[File]:
        """The person's files, or else the sample's."""
        upload = self.own() or sample(self.slot)
        return upload.files if upload else []

    def check_unchanged(self, shown: list[File]) -> None:
        if self.in_use() != shown:
            raise GenlabError("The files have changed meanwhile, so nothing was started.")

    def take(self, files: list[File], *, pasted: bool = False) -> list[str]:
        """Keep the files that can be read, and return a sentence on each of the others."""
        space = workspace()
        if space.caps:
            space.caps.check_files(files)
        if self.together:
            self.replace(Upload(files))
            return []
        accepted, refusals = sort_out(files, self.read, pasted=pasted)
        own = self.own()
        if accepted and own and self.several and space.choices.get(self.adding):
            upload = Upload(list(dict.fromkeys([*own.files, *accepted])))
            if space.caps:
                space.caps.check_files(upload.files)
            self.read(upload)
            space.keep(self.slot, upload)
        elif accepted:
            self.replace(Upload(accepted, pasted=pasted))
        return refusals

    def replace(self, upload: Upload | None) -> None:
        space = workspace()
        if upload:
            self.read(upload)
        before = space.upload(self.slot)
        if upload != before:
            space.keep(self.slot, upload)
            if upload != (before or sample(self.slot)):
                self._forget_choices()
            if upload:
                self.on_replaced(upload)

    def use_sample(self) -> None:
        this_tab().refusals.pop(self.slot, None)
        self.replace(sample(self.slot))

    def remove(self, removed_id: str) -> None:
        space = workspace()
        this_tab().refusals.pop(self.slot, None)
        with space.locked():
            if upload := space.upload(self.slot):
                rest = [file for file in upload.files if file_id(file) != removed_id]
                if self.together and rest != upload.files:
                    rest = []
                space.keep(self.slot, Upload(rest, pasted=upload.pasted))
                for file in set(upload.files) - set(rest):
                    space.choices.reset(encoding_choice(file).name)
                if not rest:  # the sample takes their place
                    self._forget_choices()

    def _forget_choices(self) -> None:
        self.on_leaving()
        workspace().choices.reset(self.resets)

    def show_box(self) -> None:
        file_box(self.label, self.slot, self.take, several=self.several, most_bytes=self.most_bytes)

    def show(self) -> None:
        self.show_box()
        self.show_files()

    def show_files(self) -> None:
        show_refusals(self.slot)
        own = self.own()
        with st.container(border=bool(own), gap="small"):
            if own:
                self._show_rows(own.files)
                with st.container(horizontal=True, vertical_alignment="center"):
                    if self.several and not self.together:
                        self._show_adding()
                    if sample(self.slot):
                        action_button(self.sample_label, f"sample {self.slot}", self.use_sample)

    def _show_rows(self, files: list[File]) -> None:
        by_id = {file_id(file): file for file in files}
        names = dict(zip(by_id, distinct_names([name for name, _ in by_id.values()]), strict=True))
        if len(names) > ROWS:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                shown = Choice(f"files.{self.slot}.shown", str, "")
                self._remove_button(select(f"In use: {count(len(names), 'file')}", shown, names))
            return
        for each_id, name in names.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"In use: {name}")
                self._remove_button(each_id)

    def _remove_button(self, shown_id: str) -> None:
        remove = partial(self.remove, shown_id)
        name = f"remove {self.slot} {shown_id}"
        action_button("Remove", name, remove, type="tertiary", icon=":material/close:")

    def _show_adding(self) -> None:
        st.segmented_control(
            "What new files do",
            [True, False],
            format_func=lambda adds: "New files join these" if adds else "New files replace these",
            required=True,
            label_visibility="collapsed",
            **bind(self.adding),
        )


def encoding_select(choice: Choice[str]) -> None:
    meaning = "The file's encoding. Change it if accents or quotation marks look garbled."
    select("Read as", choice, {"": "Best guess"} | ENCODINGS, help=meaning, width=220)


def show_warnings(warnings: tuple[str, ...]) -> None:
    with st.container():  # always there, so that the elements after it keep their places
        _show_messages(warnings, st.warning, ":material/warning:")


def _show_messages(messages: Sequence[str], show: Callable[..., object], icon: str) -> None:
    for message in messages[:SHOWN_MESSAGES]:
        show(escape_markdown(message), icon=icon)
    if others := messages[SHOWN_MESSAGES:]:
        with st.expander(f"{len(others):,} more"):
            st.container(height=240, border=False).text("\n".join(others))


def download(label: str, name: str, suffix: str, contents: Callable[[], bytes | str]) -> None:
    """A button that saves a file. The file is made only when the button is pressed."""
    file, key = file_name(name) + suffix, f"download {label} {name}"
    st.download_button(
        label, contents, file, key=key, on_click="ignore", icon=":material/download:"
    )


def file_name(name: str) -> str:
    """A safe file name: letters and digits, with the marks that are vowels in Hindi and Thai."""
    return "-".join(regex.findall(r"[\p{L}\p{M}\p{N}_]+", name))[:80] or "genlab"


def as_zip(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def as_csv(rows: Iterable[Mapping[str, object]]) -> bytes:
    """The rows as CSV, with a BOM for Excel, and with no cell that would run as a formula."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    for number, row in enumerate(rows):
        if not number:
            writer.writerow(row)
        writer.writerow(map(_inert, row.values()))
    return stream.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    if not isinstance(cell, str) or len(cell.strip()) <= 1:  # a lone mark is no formula
        return cell
    return f"'{cell}" if regex.match(r"[\t\r\n]|\s*[-=+@＝＋－＠]", cell) else cell
