//! The data jobs, through the server, beside what `psql` alone needs to move the same data.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use jobgrid_model::JobType;
use jobgrid_testing::Postgres;
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::{
    Samples, Server,
    postgres::{Database, psql},
    succeed,
};

pub const USUAL_ROWS: u64 = 1_000_000;
const COPY_OUT: &str = "COPY orders TO STDOUT (FORMAT binary)";
const CATALOG: &str = "SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = 'wide'::regnamespace AND relkind = 'r' AND attnum > 0";

/// The other tools leave their work to PostgreSQL, so it gets room for it. Commits stay durable.
const POSTGRES_SETTINGS: [&str; 6] = [
    "shared_buffers=1GB",
    "work_mem=256MB",
    "max_wal_size=4GB",
    "jit=off",
    "max_locks_per_transaction=256",
    "shared_preload_libraries=pg_stat_statements",
];

#[derive(Clone, Copy, PartialEq)]
pub enum DataJob {
    Profile,
    CsvProfile,
    Checks,
    Sync,
    Crawl,
}

#[derive(Clone, Copy)]
enum Floor {
    Copy,
    Pipe,
    Catalog,
}

/// What the jobs read and write. `source` holds the table `orders`, and the folder holds it as CSV.
pub struct Tables {
    pub rows: u64,
    pub source: Database,
    target: Database,
    folder: TempDir,
}

pub struct Figure {
    pub job: DataJob,
    pub seconds: f64,
    pub peak_megabytes: f64,
    floor: Option<(Floor, f64)>,
}

pub fn start_postgres() -> Result<Postgres> {
    Postgres::start_with(&POSTGRES_SETTINGS).context("install PostgreSQL's server")
}

impl DataJob {
    pub const ALL: [Self; 5] = [Self::Profile, Self::CsvProfile, Self::Checks, Self::Sync, Self::Crawl];

    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "Profile from PostgreSQL",
            Self::CsvProfile => "Profile from CSV",
            Self::Checks => "20 checks",
            Self::Sync => "Sync between two databases",
            Self::Crawl => "First crawl of 2000 tables",
        }
    }

    /// Its type, its settings, a pointer into its outputs, and what must be there.
    fn step(self, rows: u64) -> (JobType, Value, &'static str, u64) {
        match self {
            Self::Profile | Self::CsvProfile => {
                (JobType::Profile, json!({"tables": ["orders"]}), "/tables/orders/rows", rows)
            }
            Self::Checks => (JobType::DataQuality, checks(rows), "/failed", 4),
            Self::Sync => {
                let to = json!({"connection": "target", "table": "orders"});
                (JobType::Sync, json!({"table": "orders", "to": to, "mode": "replace"}), "/written", rows)
            }
            Self::Crawl => (JobType::CrawlerConnector, json!({"tables": ["wide.*"]}), "/tables", 2000),
        }
    }

    fn floor(self) -> Option<Floor> {
        match self {
            Self::Profile | Self::Checks => Some(Floor::Copy),
            Self::CsvProfile => None,
            Self::Sync => Some(Floor::Pipe),
            Self::Crawl => Some(Floor::Catalog),
        }
    }
}

impl Tables {
    /// In new databases on `server`, which last as long as this does.
    pub fn create(server: &Url, rows: u64) -> Result<Self> {
        let (source, target) = (Database::create(server, "source")?, Database::create(server, "target")?);
        let folder = tempfile::tempdir()?;
        let (script, csv) = (folder.path().join("tables.sql"), folder.path().join("orders.csv"));
        std::fs::write(&script, include_str!("data_jobs.sql"))?;
        succeed(psql(&source.url).args(["-v", &format!("rows={rows}"), "-f"]).arg(script))?;
        succeed(psql(&source.url).args(["-c", "COPY orders TO STDOUT (FORMAT csv, HEADER)", "-o"]).arg(csv))?;
        Ok(Self { rows, source, target, folder })
    }

    /// Each run has a new server, so that it remembers nothing and its peak is its own. It takes turns with the floor.
    pub async fn measure(&self, job: DataJob, repeats: u32) -> Result<Figure> {
        let (name, (job_type, with, pointer, expected)) = (job.name(), job.step(self.rows));
        let source = match job {
            DataJob::CsvProfile => format!("file://{}/orders.csv", self.folder.path().display()),
            _ => self.source.url.to_string(),
        };
        let (mut ours, mut floors, mut peak_megabytes) = (Samples::default(), Samples::default(), 0.0_f64);
        for _ in 0..repeats {
            let server = Server::start(&[]).await?;
            server.add_connection("source", &source)?;
            server.add_connection("target", self.target.url.as_str())?;
            server.publish(name, job_type, "source", with.clone()).await?;
            succeed(psql(&self.target.url).args(["-c", "DROP TABLE IF EXISTS orders, piped"]))?;
            ours.time(server.run_expecting(name, pointer, expected)).await?;
            peak_megabytes = peak_megabytes.max(server.megabytes("VmHWM")?);
            if let Some(floor) = job.floor() {
                floors.time(async { floor.run(&self.source.url, &self.target.url) }).await?;
            }
        }
        let floor = job.floor().map(|floor| (floor, floors.milliseconds() / 1000.0));
        Ok(Figure { job, seconds: ours.milliseconds() / 1000.0, peak_megabytes, floor })
    }

    /// Measures every job, and prints their table.
    pub async fn measure_all(&self, repeats: u32) -> Result<Vec<Figure>> {
        self.print_heading(repeats, &[]);
        let mut figures = Vec::new();
        for job in DataJob::ALL {
            let figure = self.measure(job, repeats).await?;
            println!("{}", figure.row());
            figures.push(figure);
        }
        println!();
        Ok(figures)
    }

    /// Above each [`Figure::row`].
    pub fn print_heading(&self, repeats: u32, more_columns: &[&str]) {
        println!("`orders` has {} rows of 12 columns. Times are medians of {repeats}.\n", self.rows);
        let columns = [&["Job", "Jobgrid, s", "Peak memory, MB", "Floor", "Floor, s"][..], more_columns].concat();
        println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
    }
}

impl Figure {
    pub fn row(&self) -> String {
        let floor = self.floor.map_or(" | ".to_owned(), |(floor, seconds)| format!("{} | {seconds:.2}", floor.name()));
        format!("| {} | {:.2} | {:.0} | {floor} |", self.job.name(), self.seconds, self.peak_megabytes)
    }
}

impl Floor {
    fn name(self) -> &'static str {
        match self {
            Self::Copy => "binary `COPY`",
            Self::Pipe => "binary `COPY` through a pipe",
            Self::Catalog => "one catalog query",
        }
    }

    fn run(self, source: &Url, target: &Url) -> Result<()> {
        let read = |sql: &str| succeed(psql(source).args(["-At", "-c", sql]).stdout(Stdio::null()));
        match self {
            Self::Copy => read(COPY_OUT),
            Self::Catalog => read(CATALOG),
            Self::Pipe => pipe(source, target),
        }
    }
}

fn pipe(source: &Url, target: &Url) -> Result<()> {
    // It is made like the table that the sync has just made.
    let copy_in = ["-c", "CREATE TABLE piped (LIKE orders)", "-c", "COPY piped FROM STDIN (FORMAT binary)"];
    let mut reader = psql(source).args(["-c", COPY_OUT]).stdout(Stdio::piped()).spawn()?;
    succeed(psql(target).args(copy_in).stdin(reader.stdout.take().context("no output")?))?;
    ensure!(reader.wait()?.success());
    Ok(())
}

/// The data breaks four of them: three on `email`, and the one on `status`.
fn checks(rows: u64) -> Value {
    let mut rules = vec![json!({"check": "row_count", "min": rows})];
    let required = ["id", "customer_id", "amount", "status", "email", "sku", "created_at"];
    rules.extend(required.map(|column| json!({"check": "not_null", "column": column})));
    rules.extend(["id", "email"].map(|column| json!({"check": "unique", "column": column})));
    let ranges =
        [("id", 1, rows), ("customer_id", 1, 100_000), ("quantity", 1, 20), ("amount", 0, 5_000), ("discount", 0, 1)];
    rules
        .extend(ranges.map(|(column, min, max)| json!({"check": "between", "column": column, "min": min, "max": max})));
    let choices =
        [("status", "new paid shipped delivered returned"), ("country", "US DE FR GB JP BR IN CA AU ES IT NL")];
    let one_of = |(column, values): (&str, &str)| json!({"check": "one_of", "column": column, "values": values.split(' ').collect::<Vec<_>>()});
    rules.extend(choices.map(one_of));
    let patterns = [("email", "^[a-z0-9]+@[a-z]+[.][a-z]+$"), ("sku", "^SKU-[0-9]{5}$"), ("country", "^[A-Z]{2}$")];
    rules.extend(patterns.map(|(column, pattern)| json!({"check": "matches", "column": column, "pattern": pattern})));
    rules.iter_mut().for_each(|rule| rule["severity"] = "warning".into());
    json!({"table": "orders", "rules": rules})
}
