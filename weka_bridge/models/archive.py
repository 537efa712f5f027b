"""The outside of a model file: a zip of three members, sealed by a checksum of all its bytes."""

import hashlib
import io
import json
import zipfile
import zlib
from typing import Any

from weka_bridge import __version__
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files.output import PathLike

FORMAT = 2  # 1 is the same without `versions`: each of its classes is at version 1
MAX_BYTES = {"format.json": 2**12, "model.json": 2**27, "arrays.bin": 2**30 + 2**29}
MAX_FILE_BYTES = sum(MAX_BYTES.values()) + 2**20

# The zip's comment, and so the file's last bytes, is the SHA-256 of everything before it.
_SEAL_LENGTH = 64
_JAVA_SERIALISATION = b"\xac\xed"
_DAMAGED = "the model file is truncated or altered. Copy it again, or train again."
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OverflowError,
    RuntimeError,  # encryption, unknown zip features, JSON nested too deeply
    TypeError,
    ValueError,
)


def pack(document: Any, arrays: bytes, *, compress: bool) -> bytes:
    """The same model always gives the same bytes."""
    members = {
        "format.json": _to_json({"format": FORMAT, "written_by": f"weka-bridge {__version__}"}),
        "model.json": _to_json(document),
        "arrays.bin": arrays,
    }
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, member in members.items():
            if len(member) > MAX_BYTES[name]:
                raise UsageError(
                    f"The model is too large to save: its {name} would pass the limit of "
                    f"{MAX_BYTES[name] >> 20:,} MB. Train it on fewer rows or columns."
                )
            archive.writestr(zipfile.ZipInfo(name), member, method, compresslevel=1)
        archive.comment = bytes(_SEAL_LENGTH)
    body = stream.getbuffer()[:-_SEAL_LENGTH]
    return b"".join([body, _seal(body)])


def unpack(content: bytes, source: PathLike) -> tuple[Any, bytes]:
    """What `pack` was given."""
    if content.startswith(_JAVA_SERIALISATION):
        raise InputError(
            source,
            "this is Weka's own .model, which weka-bridge never opens, since it can run any "
            "code. Use it in Weka: java CLASSIFIER -l MODEL -T DATA -p 0",
        )
    if not b"PK".startswith(content[:2]):
        raise InputError(source, "this is not a model file. Make one with `weka-bridge train`.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # The version comes first: a later format may be sealed in another way.
            _check_format(json.loads(_member(archive, "format.json", source))["format"], source)
            if content[-_SEAL_LENGTH:] != _seal(memoryview(content)[:-_SEAL_LENGTH]):
                raise InputError(source, _DAMAGED)
            document = json.loads(_member(archive, "model.json", source))
            return document, _member(archive, "arrays.bin", source)
    except InputError:
        raise
    except _ZIP_ERRORS:
        raise InputError(source, _DAMAGED) from None


def check_size(size: int, source: PathLike, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(
            source,
            f"it holds {size:,} bytes where a model's limit is {limit:,}, so weka-bridge did not "
            "write it. Name a file from `weka-bridge train`.",
        )


def _check_format(version: int, source: PathLike) -> None:
    if version > FORMAT:
        raise InputError(
            source,
            f"this model is in format {version}, newer than the format {FORMAT} that weka-bridge "
            f"{__version__} reads. Upgrade weka-bridge.",
        )
    if version not in range(1, FORMAT + 1):
        raise InputError(source, _DAMAGED)


def _member(archive: zipfile.ZipFile, name: str, source: PathLike) -> bytes:
    info = archive.getinfo(name)
    check_size(info.file_size, source, MAX_BYTES[name])
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(source, _DAMAGED)  # the other methods unpack without a bound
    with archive.open(info) as member:
        return member.read(info.file_size)


def _seal(body: memoryview) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, check_circular=False).encode()
