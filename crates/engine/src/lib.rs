//! Runs workflows: each step once, whatever crashes in between.
//!
//! [`Machine`] is one run as a pure state machine. The driver owns the machines of all live runs; it commits their
//! changes in groups, and only then starts or stops anything. [`Engine`] is the handle that others hold. Who may do
//! what is not decided here.

mod driver;
mod folder;
mod handle;
pub mod machine;
mod plans;
mod progress;
mod recall;
mod vault;

pub use folder::DataFolder;
pub use handle::{Config, Engine, NewRun, Update};
pub use machine::Machine;
pub use vault::{KeyError, Vault};

pub type Result<T> = std::result::Result<T, EngineError>;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// What the caller gave can't be used, and this is why.
    #[error("{0}")]
    Invalid(String),
    #[error("Jobgrid is shutting down")]
    ShuttingDown,
    #[error("another Jobgrid is already running on {}; stop it, or give this one its own --data", .0.display())]
    FolderInUse(std::path::PathBuf),
    #[error("the data folder {} can't be used: {cause}", path.display())]
    Folder { path: std::path::PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Store(#[from] jobgrid_store::StoreError),
}
