//! A real `tacit serve` with a private Postgres in a temporary folder.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use tacit_protocol::account::{Account, Invitation, NewInvitation, SignUp};
use tempfile::TempDir;
use tokio::sync::OnceCell;
use uuid::Uuid;

use crate::process::{Process, output, tacit};
use crate::{Api, PASSWORD};

const LISTENING: &str = "listening on ";

pub struct Server {
    pub process: Process,
    /// Such as `http://127.0.0.1:41234`.
    pub url: String,
    /// The operator's, which opens every study.
    pub token: String,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    first_login: OnceCell<String>,
    folder: TempDir,
}

impl Server {
    /// One for all of a test binary's tests, without the sample study. Each test makes its own
    /// study, and its own account if it needs one.
    pub fn shared() -> Result<&'static Self> {
        static SHARED: OnceLock<Result<Server>> = OnceLock::new();
        SHARED
            .get_or_init(|| Self::start(&["--no-sample"]))
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))
    }

    /// A new installation, with further arguments to `tacit serve`. It takes some seconds.
    pub fn start(arguments: &[&str]) -> Result<Self> {
        Self::start_in(Self::folder()?, arguments, &[])
    }

    /// A data folder that Postgres's user can enter.
    pub fn folder() -> Result<TempDir> {
        let enterable = std::fs::Permissions::from_mode(0o711);
        Ok(tempfile::Builder::new().prefix("tacit-").permissions(enterable).tempdir()?)
    }

    /// `variables` are given to every command that is run on it.
    pub fn start_in(
        folder: TempDir,
        arguments: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_string()).collect();
        let variables: Vec<_> =
            variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let mut serve = command(folder.path(), &variables, &["serve", "--listen", "127.0.0.1:0"])?;
        let process = Process::start(serve.args(&arguments), LISTENING, Some(folder.path()))?;
        let url = printed(&process, LISTENING)?;
        let token = output(&mut command(folder.path(), &variables, &["token", "create"])?)?;
        Ok(Self { process, url, token, arguments, variables, first_login: OnceCell::new(), folder })
    }

    /// Starts it again on the same port, after its process was stopped or killed.
    pub fn start_again(&mut self) -> Result<()> {
        let mut serve = self.command(&["serve", "--listen", self.address()])?;
        self.process =
            Process::start(serve.args(&self.arguments), LISTENING, Some(self.data_dir()))?;
        Ok(())
    }

    /// The host and the port.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn data_dir(&self) -> &Path {
        self.folder.path()
    }

    /// Another `tacit` command on this installation.
    pub fn command(&self, arguments: &[&str]) -> Result<Command> {
        command(self.data_dir(), &self.variables, arguments)
    }

    /// The link at which the first administrator is created.
    pub fn setup_link(&self) -> Result<String> {
        printed(&self.process, "(works once): ")
    }

    pub fn sample_link(&self) -> Result<String> {
        printed(&self.process, "sample study: ")
    }

    /// A client with the operator's token.
    pub fn api(&self) -> Api {
        Api::new(&self.url).with_token(&self.token)
    }

    /// A new administrator whose password is [`PASSWORD`], and a client that is signed in as them.
    pub async fn administrator(&self) -> Result<(Account, Api)> {
        let sign_up = async |link: &str, email: String| {
            let token = link.split_once('#').context("a link without its token")?.1.to_owned();
            let (name, password) = ("Administrator".to_owned(), PASSWORD.to_owned());
            Api::new(&self.url)
                .log_in("/auth/sign-up", &SignUp { token, email, name, password })
                .await
        };
        let first = self.first_login.get_or_try_init(async || {
            anyhow::Ok(sign_up(&self.setup_link()?, "first@lab.example".to_owned()).await?.1)
        });
        let first = Api::new(&self.url).with_header("cookie", first.await?);
        let email = format!("{}@lab.example", Uuid::new_v4().simple());
        let invitation: Invitation =
            first.post("/invitations", &NewInvitation { email: email.clone() }).await?;
        let (account, cookie) = sign_up(&invitation.link.unwrap_or_default(), email).await?;
        Ok((account, Api::new(&self.url).with_header("cookie", &cookie)))
    }

    /// The private Postgres's folder, which also holds its socket.
    pub fn cluster(&self) -> PathBuf {
        self.data_dir().join("postgres")
    }

    /// The private Postgres, as another process's `DATABASE_URL`.
    pub fn database_url(&self) -> String {
        format!("postgres://localhost/postgres?user=tacit&host={}", self.cluster().display())
    }

    /// Runs SQL on the private Postgres, for what the API cannot do, such as making data old.
    pub fn sql(&self, statement: &str) -> Result<String> {
        let psql = tacit_media::programs::find("psql").context("psql was not found")?;
        output(Command::new(psql).args(["-XAtq", "-c", statement, &self.database_url()]))
    }
}

fn command(data_dir: &Path, variables: &[(String, String)], arguments: &[&str]) -> Result<Command> {
    let mut command = tacit()?;
    command.args(arguments).env("TACIT_DATA_DIR", data_dir).envs(variables.iter().cloned());
    Ok(command)
}

/// The rest of the line that holds `label`.
fn printed(process: &Process, label: &str) -> Result<String> {
    let log = process.log();
    let rest = log.lines().find_map(|line| Some(line.split_once(label)?.1));
    rest.map(str::to_owned).with_context(|| format!("the server did not print `{label}`:\n{log}"))
}
