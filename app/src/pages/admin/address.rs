//! A connection's URL, built from the fields of its form.

use jobgrid_model::api::{ConnectionKind, encoded};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    /// `None` stands for a URL that is pasted whole.
    pub kind: Option<ConnectionKind>,
    pub pasted: String,
    pub path: String,
    pub host: String,
    pub port: String,
    pub database: String,
    pub user: String,
    pub password: String,
}

impl Address {
    pub fn url(&self) -> String {
        match self.kind {
            None => self.pasted.trim().to_owned(),
            Some(kind @ (ConnectionKind::Sqlite | ConnectionKind::File)) => {
                let segments: Vec<_> = self.path.trim().split('/').map(|part| encoded(part).to_string()).collect();
                format!("{kind}://{}", segments.join("/"))
            }
            Some(kind) => {
                let credentials = match (self.user.trim(), self.password.as_str()) {
                    ("", "") => String::new(),
                    (user, "") => format!("{}@", encoded(user)),
                    (user, password) => format!("{}:{}@", encoded(user), encoded(password)),
                };
                let host = match self.host.trim().trim_matches(['[', ']']) {
                    ipv6 if ipv6.matches(':').count() > 1 => format!("[{ipv6}]"),
                    // A socket's folder.
                    folder if folder.starts_with('/') => encoded(folder).to_string(),
                    name => name.to_owned(),
                };
                let port = if self.port.trim().is_empty() { String::new() } else { format!(":{}", self.port.trim()) };
                format!("{kind}://{credentials}{host}{port}/{}", encoded(self.database.trim()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_server_address_is_encoded() {
        let address = Address {
            kind: Some(ConnectionKind::Postgres),
            host: "::1".into(),
            port: "5433".into(),
            database: "sales 27".into(),
            user: "a@b".into(),
            password: "k9/Tz+q@7:1 #%".into(),
            ..Address::default()
        };
        assert_eq!(address.url(), "postgres://a%40b:k9%2FTz%2Bq%407%3A1%20%23%25@[::1]:5433/sales%2027");
    }

    #[test]
    fn a_path_keeps_its_slashes() {
        let address =
            Address { kind: Some(ConnectionKind::Sqlite), path: "/data/100%?.db".into(), ..Address::default() };
        assert_eq!(address.url(), "sqlite:///data/100%25%3F.db");
    }
}
