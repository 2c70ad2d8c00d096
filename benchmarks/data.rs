//! The data jobs at any size, beside their floors. docs/performance.md has the method.
//!
//! `cargo bench --bench data -- [POSTGRES_URL] [--rows N] [--repeats N]`.

mod support;

use anyhow::Result;
use clap::Parser;
use support::data_jobs::{Tables, USUAL_ROWS, start_postgres};
use url::Url;

#[derive(Parser)]
struct Arguments {
    /// A PostgreSQL server, and a user who may create databases. Without one, it starts its own.
    url: Option<Url>,
    #[arg(long, default_value_t = USUAL_ROWS)]
    rows: u64,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let own;
    let url: Url = match arguments.url {
        Some(url) => url,
        None => {
            own = start_postgres()?;
            own.url.parse()?
        }
    };
    let tables = Tables::create(&url, arguments.rows)?;
    tables.measure_all(arguments.repeats).await?;
    Ok(())
}
