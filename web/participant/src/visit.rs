//! One opening of a study's link, from the first page to the last.

use futures::future;
use tacit_protocol::participation::{Availability, Ending, Join, Plan, Welcome};
use tacit_protocol::session::{Finish, Sent};
use tacit_protocol::study::{Outcome, Text};
use tacit_protocol::{Problem, ProblemCode};
use uuid::Uuid;

use crate::api::{self, Answer};
use crate::camera::{self, Camera, Equipment};
use crate::link::Link;
use crate::pages::ending::Farewell;
use crate::pages::{camera_check, computer, consent, ending, withdrawal};
use crate::presenter::Stop;
use crate::recording_phase::RecordingPhase;
use crate::storage::{BrowserStorage, Credentials, PendingJoin};
use crate::stream::Outbox;
use crate::trouble::Trouble;
use crate::withdrawals::Withdrawals;
use crate::{browser, texts, ui};

pub async fn run() {
    let link = Link::current();
    let _banner = link.is_preview().then(consent::preview_banner);
    let farewell = async {
        let welcome = api::welcome(&link).await?;
        texts::adopt(&welcome.presentation);
        let storage = BrowserStorage::new(&link, welcome.id_parameter.as_deref());
        let parameters = link.kept(&welcome.parameters);
        let withdrawals =
            Withdrawals { slug: link.slug.clone(), parameters, storage: storage.clone() };
        let visit = Visit { link, welcome, storage, withdrawals, equipment: Equipment::default() };
        let farewell = visit.resume_or_begin().await?;
        Ok::<_, Problem>((visit, farewell))
    };
    match farewell.await {
        Ok((visit, farewell)) => {
            ending::show(farewell, &visit.withdrawals, &visit.equipment, visit.link.is_preview())
                .await;
        }
        Err(problem) => Trouble::from(problem).reload().await,
    }
}

struct Visit {
    link: Link,
    welcome: Welcome,
    storage: BrowserStorage,
    withdrawals: Withdrawals,
    equipment: Equipment,
}

impl Visit {
    async fn resume_or_begin(&self) -> Answer<Farewell> {
        if let Some((receipt, answer)) = self.withdrawals.send_kept().await
            && let Some(ending) =
                withdrawal::until_accepted(&self.withdrawals, receipt, answer).await
        {
            return Ok(Farewell::brief(ending));
        }
        if let Some(credentials) = self.credentials().await {
            if let Some(farewell) = self.resume(credentials).await? {
                return Ok(farewell);
            }
            self.storage.discard();
        }
        self.begin().await
    }

    /// Those that are kept, or else those whose reply an earlier page load never got.
    async fn credentials(&self) -> Option<Credentials> {
        let Some(PendingJoin { key, asked: Some(revision) }) = self.storage.held() else {
            return self.storage.held();
        };
        self.join(key, revision).await.ok().map(|(credentials, _)| credentials)
    }

    async fn join(&self, key: Uuid, revision: u32) -> Answer<(Credentials, Plan)> {
        let _waiting = ui::waiting(Text::Loading);
        self.storage.keep(&PendingJoin { key, asked: Some(revision) });
        let joined = api::join(&self.link, &self.request(key, revision)).await;
        let joined =
            joined.inspect_err(|_| self.storage.keep(&PendingJoin { key, asked: None }))?;
        let credentials = Credentials::from(&joined);
        self.storage.keep(&credentials);
        Ok((credentials, joined.plan))
    }

    async fn begin(&self) -> Answer<Farewell> {
        if self.welcome.availability != Availability::Open {
            return Ok(self.without_session(Outcome::Full));
        }
        let is_missing = |name| self.link.parameters.get(name).is_none_or(String::is_empty);
        if !self.link.is_preview() && self.welcome.id_parameter.as_ref().is_some_and(is_missing) {
            return Ok(Farewell::brief(consent::without_id(&self.withdrawals).await));
        }
        if computer::is_needed() {
            computer::ask().await;
            return Ok(self.without_session(Outcome::Incompatible));
        }
        if let Err(trouble) = camera::check_browser() {
            trouble.reload_or_give_up().await;
            return Ok(self.without_session(Outcome::Incompatible));
        }
        self.equipment.prepare();
        match consent::ask(&self.withdrawals).await {
            consent::Decision::Agreed => {}
            consent::Decision::Declined => return Ok(self.without_session(Outcome::Declined)),
            consent::Decision::Withdrew(ending) => return Ok(Farewell::brief(ending)),
        }
        if self.storage.held::<Credentials>().is_some() {
            // Another tab has joined meanwhile.
            return browser::reload().await;
        }
        let pending = self.storage.held().unwrap_or_else(PendingJoin::new);
        self.storage.keep(&pending);
        let key = pending.key;
        let report = api::check_reporter(&self.link, key);
        let Some(camera) = camera_check::run(&self.equipment, &report).await else {
            return Ok(self.without_session(Outcome::Incompatible));
        };
        let (credentials, plan) = match self.join(key, self.welcome.revision).await {
            Err(Problem { code: ProblemCode::StudyFull | ProblemCode::StudyNotOpen, .. }) => {
                return Ok(self.without_session(Outcome::Full));
            }
            joined => joined?,
        };
        let outbox = Outbox::open(&credentials).await;
        self.take_part(credentials, plan, outbox, camera).await
    }

    /// Gives nothing if the session is gone, or belongs to somebody else.
    async fn resume(&self, credentials: Credentials) -> Answer<Option<Farewell>> {
        let waiting = ui::waiting(Text::Loading);
        // The plan knows which steps are done only once their batches have arrived. A step whose
        // end is refused is simply not done.
        let outbox = Outbox::open(&credentials).await;
        outbox.emptied().await.ok();
        let plan = match api::plan(&credentials).await {
            Err(Problem { code: ProblemCode::Unauthenticated | ProblemCode::NotFound, .. }) => {
                outbox.discard().await;
                return Ok(None);
            }
            plan => plan?,
        };
        drop(waiting);
        texts::adopt(&plan.presentation);
        if let Some(ending) = plan.ending.clone() {
            self.storage.retire(&credentials);
            return Ok(Some(Farewell::after(ending, credentials, &plan)));
        }
        let answers = |step: &str| plan.answers.get(step).map(Vec::as_slice);
        let mut steps = plan.steps.iter().map(|planned| &planned.step);
        let outcome = if steps
            .clone()
            .any(|step| answers(&step.id).is_some_and(|given| step.screens_out(given)))
        {
            Outcome::ScreenedOut
        } else if steps
            .all(|step| plan.completed_steps.contains(&step.id) || !step.is_reached(answers))
        {
            Outcome::Completed
        } else if plan.place_lost {
            Outcome::Full
        } else {
            self.equipment.prepare();
            match consent::welcome_back(self.storage.personal).await {
                consent::Return::Stranger => return Ok(None),
                consent::Return::Stop(outcome) => outcome,
                consent::Return::Resume => {
                    match camera_check::run(&self.equipment, &|_| ()).await {
                        Some(camera) => {
                            return self
                                .take_part(credentials, plan, outbox, camera)
                                .await
                                .map(Some);
                        }
                        None => Outcome::Incompatible,
                    }
                }
            }
        };
        self.end(credentials, &plan, outbox, outcome, None).await.map(Some)
    }

    async fn take_part(
        &self,
        credentials: Credentials,
        plan: Plan,
        outbox: Outbox,
        camera: Camera,
    ) -> Answer<Farewell> {
        let recording = RecordingPhase {
            credentials: &credentials,
            storage: &self.storage,
            plan: &plan,
            outbox: &outbox,
        };
        let (result, run) = recording.run(camera).await;
        let outcome = match result {
            Ok(()) => Outcome::Completed,
            Err(Stop::Chosen(outcome)) => outcome,
            Err(Stop::Refused(Problem { code: ProblemCode::StudyFull, .. })) => Outcome::Full,
            Err(Stop::Refused(problem)) => return Err(problem),
            Err(Stop::NewDisplay) => return browser::reload().await,
            Err(Stop::Trouble(trouble)) => {
                trouble.reload_or_give_up().await;
                Outcome::Incompatible
            }
        };
        self.end(credentials, &plan, outbox, outcome, run).await
    }

    async fn end(
        &self,
        credentials: Credentials,
        plan: &Plan,
        outbox: Outbox,
        outcome: Outcome,
        run: Option<u32>,
    ) -> Answer<Farewell> {
        if outcome == Outcome::Withdrawn {
            let receipt = credentials.receipt;
            let (answer, ()) =
                future::join(self.withdrawals.send(&receipt), outbox.discard()).await;
            return match withdrawal::until_accepted(&self.withdrawals, receipt, answer).await {
                Some(ending) => Ok(Farewell::brief(ending)),
                None => browser::reload().await,
            };
        }
        let _waiting = ui::waiting(Text::Saving);
        outbox.emptied().await?;
        let sent = run.map(|run| Sent { run, batches: outbox.made(run) });
        let ending =
            api::finish(&credentials, &Finish { outcome, sent: Vec::from_iter(sent) }).await?;
        self.storage.retire(&credentials);
        Ok(Farewell::after(ending, credentials, plan))
    }

    fn request(&self, key: Uuid, revision: u32) -> Join {
        let parameters = &self.link.parameters;
        Join {
            revision,
            key: Some(key),
            parameters: self.link.kept(&self.welcome.parameters),
            preview: parameters.get("preview").cloned(),
            condition: parameters.get("condition").cloned(),
        }
    }

    fn without_session(&self, outcome: Outcome) -> Farewell {
        let exit = self.welcome.exits.get(&outcome).map(|exit| exit.filled(&self.link.parameters));
        Farewell::brief(Ending { outcome, exit: exit.unwrap_or_default() })
    }
}
