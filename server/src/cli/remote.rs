//! Commands that call a server.

use std::path::PathBuf;

use anyhow::Result;
use futures::future::BoxFuture;
use http::{Request, Response, header};
use jobgrid_client::{Client, Transport};
use jobgrid_model::api::{
    ApiError, Context, NewConnection, Publish, Run, RunQuery, SaveDraft, ScheduleTask, SecretValue, StartRun,
};
use jobgrid_model::chain::{CHAIN_HEADER, CHAIN_HEADER_VARIABLE};
use url::Url;

use super::{
    Ending, Exit, USER_AGENT_PREFIX,
    arguments::{ConnectionArguments, Remote, Start},
    files::WorkflowFile,
    print,
    progress::{self, Progress},
    read_secret_input,
};

/// Carries the client's requests to a server over HTTP.
#[derive(Clone)]
pub struct Http {
    client: reqwest::Client,
    server: Url,
}

impl Http {
    /// The `headers` go with every request.
    pub fn new(server: Url, headers: http::HeaderMap) -> Result<Self> {
        Ok(Self { client: jobgrid_jobs::http_client(&server).default_headers(headers).build()?, server })
    }

    async fn exchange(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let (parts, body) = request.into_parts();
        let url = self.server.join(&parts.uri.to_string())?;
        let answer = self.client.request(parts.method, url).headers(parts.headers).body(body).send().await?;
        let mut response = Response::new(Vec::new());
        (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
        *response.body_mut() = answer.bytes().await?.into();
        Ok(response)
    }
}

impl Transport for Http {
    fn send(&self, request: Request<Vec<u8>>) -> BoxFuture<'static, Result<Response<Vec<u8>>, String>> {
        let http = self.clone();
        Box::pin(async move {
            let answer = http.exchange(request).await;
            answer
                .map_err(|error| format!("no answer from {} ({}); check JOBGRID_URL", http.server, error.root_cause()))
        })
    }
}

impl Remote {
    pub fn client(&self) -> Result<Client> {
        let headers = [
            (header::AUTHORIZATION, format!("Bearer {}", self.token.trim()).try_into()?),
            (header::USER_AGENT, format!("{USER_AGENT_PREFIX}{}", env!("CARGO_PKG_VERSION")).try_into()?),
        ];
        let mut headers: http::HeaderMap = headers.into_iter().collect();
        if let Ok(chain) = std::env::var(CHAIN_HEADER_VARIABLE) {
            headers.insert(http::HeaderName::try_from(CHAIN_HEADER)?, chain.try_into()?);
        }
        Ok(Client::new(Http::new(self.url.clone(), headers)?))
    }
}

/// Applies none of the files unless all are valid.
pub(super) async fn apply(client: &Client, paths: &[PathBuf], publish: bool) -> Ending {
    let Some(files) = WorkflowFile::read_all(paths) else { return Ok(Exit::InvalidInput) };
    let mut names = std::collections::HashSet::new();
    for file in &files {
        if !names.insert(&file.workflow.name) {
            return Err(super::invalid(format!(
                "two of the files name the workflow `{}`; rename one",
                file.workflow.name
            )));
        }
        let problems = if publish { client.validate(&file.workflow).await?.problems } else { Vec::new() };
        if !problems.is_empty() {
            file.report(problems);
            return Ok(Exit::InvalidInput);
        }
    }
    for WorkflowFile { workflow, .. } in files {
        let name = workflow.name.clone();
        let draft = SaveDraft { definition: workflow, revision: None, id: None };
        let saved = match client.save_draft(&name, &draft).await {
            Err(ApiError { status: 404, .. }) => client.create_workflow(&draft.definition).await?,
            saved => saved?,
        };
        if publish {
            let published = client.publish(&name, &Publish { revision: saved.revision }).await?;
            print(format_args!("{name}: published as version {}", published.version.unwrap_or_default()));
        } else {
            print(format_args!("{name}: saved as a draft"));
        }
    }
    Ok(Exit::Success)
}

pub(super) async fn export(client: &Client, name: &str) -> Ending {
    let yaml = client.export_workflow(name).await?;
    print(yaml.strip_suffix('\n').unwrap_or(&yaml));
    Ok(Exit::Success)
}

pub(super) async fn add_connection(client: &Client, arguments: ConnectionArguments) -> Ending {
    let ConnectionArguments { name, url, description, max_steps, test_url, users } = arguments;
    let new = NewConnection { name, url, description: description.unwrap_or_default(), max_steps, test_url, users };
    print(format_args!("Added connection {}", client.add_connection(&new).await?.name));
    Ok(Exit::Success)
}

pub(super) async fn set_secret(client: &Client, name: &str) -> Ending {
    client.set_secret(name, &SecretValue { value: read_secret_input()? }).await?;
    print(format_args!("Set secret {name}"));
    Ok(Exit::Success)
}

pub(super) async fn set_context(client: &Client, context: &Context) -> Ending {
    print(format_args!("Set context {}", client.save_item(context).await?.name));
    Ok(Exit::Success)
}

pub(super) async fn schedule_dag(name: &str, Start { inputs, wait, json, server }: Start) -> Ending {
    follow(&server, server.client()?.start_run(name, &inputs.into()).await?, wait, json).await
}

pub(super) async fn schedule_task(task_id: String, ignore_dependencies: bool, start: Start) -> Ending {
    let StartRun { params, env, context, max_parallel, .. } = start.inputs.into();
    let task = ScheduleTask { task_id, env_vars: env, params, context, max_parallel, ignore_dependencies };
    follow(&start.server, start.server.client()?.schedule_task(&task).await?, start.wait, start.json).await
}

async fn follow(server: &Remote, mut run: Run, wait: bool, json: bool) -> Ending {
    let client = server.client()?;
    eprintln!("Started {}", server.url.join(&format!("/runs/{}", run.id))?);
    if !wait {
        print(if json { serde_json::to_string_pretty(&run)? } else { run.id.to_string() });
        return Ok(Exit::Success);
    }
    let mut progress = Progress::new();
    progress.show(&run);
    while !run.status.has_ended() {
        run = client.run(run.id, &RunQuery { wait: Some(0.25), outputs: Some(false) }).await?;
        progress.show(&run);
    }
    progress::conclude(&client.run(run.id, &RunQuery::default()).await?, json)
}
