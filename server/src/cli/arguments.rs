//! The commands, their flags and their help.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{Args, Parser, Subcommand};
use jobgrid_model::{Role, api::StartRun};

use crate::{installation::Storage, server::Options};

/// A visual workflow designer and scheduler for data teams. With no command, it serves.
#[derive(Parser)]
#[command(name = "jobgrid", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit codes: 0 success, 1 error or killed, 2 invalid input, 3 partial success.")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub serve: Options,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Serve the pages and the API, and run workflows
    Serve(Options),
    /// Add users, on the server's machine
    #[command(subcommand)]
    User(UserCommand),
    /// Make API tokens, on the server's machine
    #[command(subcommand)]
    Token(TokenCommand),
    /// Run a workflow file here, without a server
    #[command(after_help = "Example: jobgrid run report.yaml --connection shop=sqlite://shop.db --param top=5")]
    Run(RunFile),
    /// Check workflow files, and give each problem's line
    Validate {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Save workflow files as drafts on a server
    Apply {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Publish them too (admins)
        #[arg(long)]
        publish: bool,
        #[command(flatten)]
        server: Remote,
    },
    /// Print a server's workflow as YAML
    Export {
        /// The workflow's name
        name: String,
        #[command(flatten)]
        server: Remote,
    },
    /// Add connections on a server
    #[command(subcommand)]
    Connection(ConnectionCommand),
    /// Set secrets on a server
    #[command(subcommand)]
    Secret(SecretCommand),
    /// Start a published workflow on a server
    #[command(after_help = "Example: jobgrid schedule-dag 'Sales report' --param top=5 --wait")]
    ScheduleDag {
        /// The workflow's name
        name: String,
        #[command(flatten)]
        inputs: Inputs,
        /// Follow the run, and exit with its result
        #[arg(long)]
        wait: bool,
        /// Print the run as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        server: Remote,
    },
}

#[derive(Subcommand)]
pub(super) enum UserCommand {
    /// Add a user
    #[command(after_help = "Example: jobgrid user add analyst --role author --password-stdin < password.txt")]
    Add {
        name: String,
        /// admin, author or viewer
        #[arg(long, value_parser = role)]
        role: Role,
        /// Read the password from standard input, where other users of the machine can't see it
        #[arg(long, required = true)]
        password_stdin: bool,
        #[command(flatten)]
        storage: Storage,
    },
}

#[derive(Subcommand)]
pub(super) enum TokenCommand {
    /// Print a new token that acts as a user
    Create {
        user: String,
        /// What it is for, as the user's list of tokens shows it
        #[arg(long, default_value = "Command line")]
        name: String,
        #[command(flatten)]
        storage: Storage,
    },
}

#[derive(Subcommand)]
pub(super) enum ConnectionCommand {
    /// Add a connection to a database (admins)
    Add {
        #[command(flatten)]
        connection: ConnectionArguments,
        #[command(flatten)]
        server: Remote,
    },
}

#[derive(Args)]
pub(super) struct ConnectionArguments {
    pub name: String,
    /// sqlite://PATH, file://PATH, postgres://USER:PASSWORD@HOST/NAME or mysql://USER:PASSWORD@HOST/NAME
    pub url: String,
    #[arg(long, value_name = "TEXT")]
    pub description: Option<String>,
    /// How many steps may use it at once [default: 4]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
}

#[derive(Subcommand)]
pub(super) enum SecretCommand {
    /// Add or replace a secret, with the value from standard input (admins)
    Set {
        name: String,
        #[command(flatten)]
        server: Remote,
    },
}

#[derive(Args)]
pub(super) struct RunFile {
    pub file: PathBuf,
    /// A connection for this run; it is not stored
    #[arg(long = "connection", value_name = "NAME=URL", value_parser = pair)]
    pub connections: Vec<(String, String)>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Print the run as JSON
    #[arg(long)]
    pub json: bool,
    /// Keep the run in this data folder, and use its connections, secrets and workflows. Without it nothing is kept
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The PostgreSQL database that goes with the data folder
    #[arg(long, value_name = "URL")]
    pub database_url: Option<String>,
    /// How many steps run at once
    #[arg(long, value_name = "N", default_value = "16")]
    pub slots: NonZeroUsize,
}

#[derive(Args)]
pub(super) struct Inputs {
    /// Set a parameter; STEP.NAME=VALUE sets it for one step
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = pair)]
    params: Vec<(String, String)>,
    /// Set an environment variable for scripts
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    env: Vec<(String, String)>,
    /// How many of this run's steps may be under way at once
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
}

impl From<Inputs> for StartRun {
    fn from(Inputs { params, env, max_parallel }: Inputs) -> Self {
        let params = params.into_iter().map(|(name, value)| (name, value.into())).collect();
        Self { params, env: env.into_iter().collect(), context: None, max_parallel }
    }
}

#[derive(Args)]
pub(super) struct Remote {
    /// The server's address
    #[arg(
        long = "url",
        id = "server_url",
        value_name = "URL",
        env = "JOBGRID_URL",
        default_value = "http://127.0.0.1:3000"
    )]
    pub url: url::Url,
    /// An API token, from the Account page or `jobgrid token create`
    #[arg(long, env = "JOBGRID_TOKEN", hide_env_values = true)]
    pub token: String,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn role(text: &str) -> Result<Role, &'static str> {
    text.parse().map_err(|_| "the roles are admin, author and viewer")
}
