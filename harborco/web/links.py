"""Links that cannot be guessed, stay the same after a restart, and cannot be worked out from the run folder."""

import base64
import hmac
import os
import secrets
from pathlib import Path

from harborco.store.layout import storage_errors
from harborco.store.writer import open_writer

_SALT = "link salt"


class Links:
    """Makes tokens from a salt in the run folder and a key file beside it, so that the folder alone can be shared."""

    def __init__(self, folder: Path, address: str) -> None:
        self.address = address.rstrip("/")
        self.key_file = folder.resolve().with_name(f"{folder.resolve().name}.key")
        with open_writer(folder) as writer, storage_errors(self.key_file):
            salt = writer.recall(_SALT)
            self.renewed = bool(salt) and not self.key_file.exists()
            """Whether links were given out before, and no longer work."""
            if not self.key_file.exists():
                with open(self.key_file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(secrets.token_hex())
            salt = salt or secrets.token_hex()
            writer.remember(_SALT, salt)
            self._secret = self.key_file.read_bytes() + salt.encode()

    def token(self, *name: str) -> str:
        """Return a token of 120 bits, in characters that mail and chat programs keep in a link."""
        return base64.b32encode(hmac.digest(self._secret, "/".join(name).encode(), "sha256")[:15]).decode().lower()

    def url(self, page: str, *name: str) -> str:
        return f"{self.address}/{page}/{self.token(page, *name)}"

    def opens(self, page: str, token: str) -> bool:
        """Return whether this is the token of a page that has only one link, such as the researcher's."""
        return hmac.compare_digest(self.token(page).encode(), token.encode(errors="replace"))
