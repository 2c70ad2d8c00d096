//! Users' databases.

use std::path::PathBuf;

use jobgrid_model::api::ConnectionKind;

#[derive(Clone, Debug, Default)]
pub struct Fence {
    pub files: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SourceError(String);

#[derive(Clone, Debug)]
pub struct Source(ConnectionKind);

impl Source {
    pub fn new(_url: &str, _fence: &Fence) -> Result<Self, SourceError> {
        Err(SourceError("connections are not built yet".to_owned()))
    }

    pub fn kind(&self) -> ConnectionKind {
        self.0
    }

    pub fn passwords(&self) -> Vec<String> {
        Vec::new()
    }

    pub async fn test(&self) -> Result<String, SourceError> {
        Err(SourceError("connections are not built yet".to_owned()))
    }
}
