"""Taking files from the person."""

import math

import streamlit as st

from genlab import limits
from genlab.ui.visitor import workspace


def take_files(
    label: str, key: str, *, several: bool = True, capped: bool = True
) -> list[tuple[str, bytes]]:
    """The files in the box, once, just after they have changed. Otherwise, none.

    Any type is let in, so that an unsupported one is refused with its name and a way out.
    """
    caps = workspace().caps
    megabytes = limits.FILE_BYTES / limits.MB
    if caps:
        megabytes = caps.max_upload_mb if capped else caps.max_disk_mb
    given = st.file_uploader(
        label, accept_multiple_files=several, key=key, max_upload_size=math.ceil(megabytes)
    )
    files = given if isinstance(given, list) else [given] if given else []
    taken, present = f"{key}_taken", [file.file_id for file in files]
    if present == st.session_state.get(taken, []):
        return []
    st.session_state[taken] = present
    if capped:
        workspace().check_upload(sum(file.size for file in files))
    return [(file.name, file.getvalue()) for file in files]
