//! Downloading a checkpoint's files.
//!
//! The `hf-hub` crate would bring an asynchronous runtime and some 200 more crates for these few requests.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

pub(super) struct Hub<'a> {
    name: &'a str,
    agent: Agent,
    folder: PathBuf,
    on_download: &'a dyn Fn(&str, u64) -> bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl<'a> Hub<'a> {
    pub fn new(name: &'a str, on_download: &'a dyn Fn(&str, u64) -> bool) -> Result<Self, String> {
        let is_part = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each))
        };
        if name.split('/').count() > 2 || !name.split('/').all(is_part) {
            return Err("it is neither a folder nor a name such as Salesforce/codet5-small".into());
        }
        let usual = || Some(std::env::home_dir()?.join(".cache/huggingface"));
        let home =
            variable("HF_HOME").map(PathBuf::from).or_else(usual).ok_or("set HF_HOME to a folder for it")?;
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, which public weights do not need")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let patience = Some(Duration::from_secs(120));
        let agent = Agent::config_builder().tls_config(tls.build()).timeout_connect(patience);
        let agent = agent.timeout_recv_response(patience).build().into();
        Ok(Self { name, agent, folder: home.join("retort").join(name), on_download })
    }

    /// The path of a file, which is downloaded once. That there is no such file is remembered too, so that a
    /// second run needs no network.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>, String> {
        let (path, absent) = (self.folder.join(file), self.folder.join(format!("{file}.absent")));
        if path.is_file() || absent.is_file() {
            return Ok(path.is_file().then_some(path));
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url = format!("{}/{}/resolve/main/{file}", endpoint.trim_end_matches('/'), self.name);
        let mut request = self.agent.get(&url);
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let fault = |error: &dyn std::fmt::Display| format!("{url}: {error}");
        match request.call() {
            Ok(response) => {
                self.store(file, response.into_body().into_reader()).map(Some).map_err(|error| fault(&error))
            }
            Err(ureq::Error::StatusCode(404)) => {
                // The folder exists only once the checkpoint is known to.
                let _ = std::fs::write(absent, "");
                Ok(None)
            }
            Err(error @ ureq::Error::StatusCode(401 | 403)) => {
                Err(fault(&error) + ". Check the name, or set HF_TOKEN for a private model")
            }
            Err(error) => Err(fault(&error)),
        }
    }

    fn store(&self, file: &str, mut body: impl Read) -> io::Result<PathBuf> {
        std::fs::create_dir_all(&self.folder)?;
        let (mut draft, path) = (tempfile::NamedTempFile::new_in(&self.folder)?, self.folder.join(file));
        let (mut piece, mut total) = (vec![0; 1 << 16], 0);
        while (self.on_download)(file, total) {
            let len = body.read(&mut piece)?;
            if len == 0 {
                draft.persist(&path)?;
                return Ok(path);
            }
            draft.write_all(&piece[..len])?;
            total += len as u64;
        }
        Err(io::Error::other("the download was stopped"))
    }
}
