//! The key that connections and secrets are encrypted with.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};

const NONCE_BYTES: usize = 24;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(
        "the encryption key {} is missing, and the stored connections and secrets can't be read without it; put it back",
        .0.display()
    )]
    Missing(PathBuf),
    #[error(
        "the encryption key {} is not the one that the stored connections and secrets were saved with; put that one back",
        .0.display()
    )]
    Wrong(PathBuf),
    #[error("the encryption key {} can't be used: {cause}", path.display())]
    Unusable { path: PathBuf, cause: io::Error },
}

pub(super) struct Key {
    path: PathBuf,
    cipher: XChaCha20Poly1305,
}

impl Key {
    /// A missing key is made only if nothing has been encrypted yet.
    pub fn load(path: PathBuf, is_in_use: bool) -> Result<Self, KeyError> {
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && is_in_use => return Err(KeyError::Missing(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => create(&path),
            read => read,
        };
        let cipher = text.and_then(|text| {
            let bytes = hex::decode(text.trim_ascii()).unwrap_or_default();
            XChaCha20Poly1305::new_from_slice(&bytes).map_err(|_| io::Error::other("it is not 64 hexadecimal digits"))
        });
        match cipher {
            Ok(cipher) => Ok(Self { path, cipher }),
            Err(cause) => Err(KeyError::Unusable { path, cause }),
        }
    }

    /// Ties the value to `name`, so that it can't be read under another.
    pub fn seal(&self, name: &str, value: &str) -> String {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let payload = Payload { msg: value.as_bytes(), aad: name.as_bytes() };
        let sealed = self.cipher.encrypt(&nonce.into(), payload).expect("only hundreds of gigabytes are too long");
        BASE64_STANDARD.encode([&nonce[..], &sealed].concat())
    }

    pub fn unseal(&self, name: &str, sealed: &str) -> Result<String, KeyError> {
        let bytes = BASE64_STANDARD.decode(sealed).unwrap_or_default();
        let value = bytes.split_first_chunk::<NONCE_BYTES>().and_then(|(nonce, msg)| {
            String::from_utf8(self.cipher.decrypt(&(*nonce).into(), Payload { msg, aad: name.as_bytes() }).ok()?).ok()
        });
        value.ok_or_else(|| KeyError::Wrong(self.path.clone()))
    }
}

/// The key is whole and on the disk before anything is encrypted with it.
fn create(path: &Path) -> io::Result<Vec<u8>> {
    let text = format!("{}\n", hex::encode(rand::random::<[u8; 32]>())).into_bytes();
    let draft = path.with_extension("new");
    let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    file.write_all(&text)?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    File::open(path.parent().unwrap_or(path))?.sync_all()?;
    Ok(text)
}
