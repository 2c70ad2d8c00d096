//! The accounts of people who come through single sign-on.

use chrono::Utc;
use jobgrid_model::{Role, Timestamp, api::Identity};

use super::{account, creation, update};
use crate::{
    Account, Result, Store,
    sql::{Sql, sql},
};

impl Store {
    /// Gives the person's account, with `role` unless it is disabled. A new one takes the first free of `names`.
    /// Nobody tells Jobgrid when a person leaves, so their API tokens work only until `vouched_until`.
    pub async fn admit(
        &self,
        identity: &Identity,
        role: Role,
        vouched_until: Timestamp,
        mut names: impl Iterator<Item = String>,
    ) -> Result<Account> {
        let mut transaction = self.begin().await?;
        // An insert that gives nothing has met a taken name, or the same person's sign-in on another server.
        let known = loop {
            let select = sql!("SELECT * FROM users WHERE ?", is(identity));
            if let Some(known) = select.first(&mut *transaction, account).await? {
                break known;
            }
            let name = names.next().ok_or(sqlx::Error::RowNotFound)?;
            let insert = sql!(
                "INSERT INTO users (name, folded_name, role, password_hash, created_at, issuer, subject, was_admin,
                    vouched_until)
                 VALUES (?, ?, ?, '', ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING *",
                &name,
                name.to_lowercase(),
                role,
                Utc::now(),
                &identity.issuer,
                &identity.subject,
                role == Role::Admin,
                vouched_until,
            );
            if let Some(new) = insert.first(&mut *transaction, account).await? {
                return self.commit_with(transaction, [creation(&name, &name, role)]).await.map(|()| new);
            }
        };
        let account = sql!(
            "UPDATE users SET lapsed = 0, role = CASE disabled WHEN 0 THEN ? ELSE role END,
                was_admin = was_admin | ?, vouched_until = CASE disabled WHEN 0 THEN ? ELSE vouched_until END
             WHERE id = ? RETURNING *",
            role,
            role == Role::Admin,
            vouched_until,
            known.user.id,
        )
        .one(&mut *transaction, account)
        .await?;
        let event = (account.user.role != known.user.role).then(|| {
            update(&account.user.name, &account.user).saying(format!("Now {}, by their groups", role.label()))
        });
        self.commit_with(transaction, event).await.map(|()| account)
    }

    /// Takes the role, the sign-ins, the notices and the use of tokens from a person who is in no group any more,
    /// until they are admitted again. Gives the name of their account, if they have one.
    pub async fn lapse(&self, identity: &Identity) -> Result<Option<String>> {
        let mut transaction = self.begin().await?;
        let lapsed = sql!(
            "UPDATE users SET lapsed = 1, role = ?, session_epoch = session_epoch + 1 WHERE ? AND lapsed = 0 RETURNING *",
            Role::Viewer,
            is(identity),
        )
        .first(&mut *transaction, account)
        .await?;
        let event = lapsed.map(|it| update(&it.user.name, &it.user).saying("In no group with a role"));
        let select = sql!("SELECT name FROM users WHERE ?", is(identity));
        let name = select.first(&mut *transaction, |row| row.get("name")).await?;
        self.commit_with(transaction, event).await.map(|()| name)
    }
}

fn is(identity: &Identity) -> Sql {
    sql!("issuer = ? AND subject = ?", &identity.issuer, &identity.subject)
}
