"""The visible list of files that the Text, Translate and Music pages share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from genlab import limits
from genlab.hosting.choices import Choice
from genlab.hosting.uploads import File, Slot, Upload, file_id, sample, sort_out
from genlab.ui.actions import action_button
from genlab.ui.binding import bind, select
from genlab.ui.browser_tab import this_tab
from genlab.ui.visitor import workspace
from genlab.ui.widgets.file_box import file_box, show_refusals
from genlab.wording import count, distinct_names

ROWS = 6  # a longer list is a select box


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
    resets: str = ""  # the prefix of the choices that do not outlive these files
    on_replaced: Callable[[Upload], object] = lambda upload: None

    @property
    def adding(self) -> Choice[bool]:
        return Choice(f"files.{self.slot}.add", bool, self.adds)

    def own(self) -> Upload | None:
        upload = workspace().upload(self.slot)
        return None if upload == sample(self.slot) else upload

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
            if self.resets and upload != (before or sample(self.slot)):
                space.choices.reset(self.resets)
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
                if self.resets:  # with no file left, the sample takes their place
                    own_choices = f"{self.resets}encoding.{removed_id}"
                    space.choices.reset(own_choices if rest else self.resets)

    def show_box(self) -> None:
        label = self.label
        if self.most_bytes > limits.TEXT_BYTES and not workspace().caps:
            label += f" They may hold {limits.TEXT_BYTES // limits.MB} MB of text."
        file_box(label, self.slot, self.take, several=self.several, most_bytes=self.most_bytes)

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
