use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Rule",
    group: Group::DataProcessing,
    summary: "Tests each row of a query or of an API's answer, and acts on each match.",
    connection: Need::Sometimes,
    uses_env: false,
    outputs: &[
        ("rows", "How many rows it tested."),
        ("matched", "How many matched."),
        ("succeeded", "How many actions succeeded."),
        ("failed", "How many actions failed."),
        (
            "matches",
            "The first 100 matches and the first later failures: the `row`, and the `error` if its action failed.",
        ),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The rows to test.
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-kind" = "sql")))]
    pub query: Option<String>,
    /// An API whose JSON answer holds the rows, in place of a query.
    #[cfg_attr(feature = "server", schemars(title = "URL", extend("x-kind" = "line")))]
    pub url: Option<String>,
    /// Sent to that API.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Headers", extend("x-kind" = "texts")))]
    pub headers: crate::Env,
    /// Where in the API's answer the rows are, such as `data.orders`. It is needed only if there are several lists.
    #[cfg_attr(feature = "server", schemars(title = "List", extend("x-kind" = "code")))]
    pub list: Option<String>,
    /// Tests only the rows that are new or differ since the step's last run.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Only what has changed", extend("x-kind" = "flag")))]
    pub only_changed: bool,
    /// An expression on `row`, such as `row.total > 100`. With none, every row matches.
    #[serde(rename = "match")]
    #[cfg_attr(feature = "server", schemars(title = "Match", extend("x-kind" = "expression")))]
    pub condition: Option<String>,
    /// What to do for each match; give one. Its templates can read `row`.
    #[cfg_attr(feature = "server", schemars(title = "Action"))]
    pub action: Action,
}

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// SQL to run on the step's connection.
    #[cfg_attr(feature = "server", schemars(title = "Run a statement", extend("x-kind" = "sql")))]
    pub sql: Option<String>,
    /// A request to send.
    #[cfg_attr(feature = "server", schemars(title = "Send a request"))]
    pub http: Option<super::http::Settings>,
    /// Each match's message is a line of one notice.
    #[cfg_attr(feature = "server", schemars(title = "Send an alert"))]
    pub alert: Option<super::alert::Settings>,
    /// A workflow to start. The step doesn't wait for it.
    #[cfg_attr(feature = "server", schemars(title = "Start a workflow"))]
    pub workflow: Option<super::workflow::Settings>,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
        let Action { sql, http, alert, workflow } = &self.action;
        let actions = [
            ("action.sql", sql.is_some()),
            ("action.http", http.is_some()),
            ("action.alert", alert.is_some()),
            ("action.workflow", workflow.is_some()),
        ];
        let mut broken = Vec::from_iter(super::one_of([("query", self.query.is_some()), ("url", self.url.is_some())]));
        broken.extend(super::one_of(actions));
        broken.extend(self.url.iter().flat_map(|url| super::http::broken_request(url, &self.headers)));
        let in_action =
            |inner: super::Broken| super::Broken::new(format!("action.http.{}", inner.field), inner.message);
        broken.extend(http.iter().flat_map(super::Rules::broken_rules).map(in_action));
        broken
    }
}
