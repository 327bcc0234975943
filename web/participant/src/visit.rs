//! One opening of a study's link, from the first page to the last.

use tacit_protocol::participation::{Availability, Ending, Join, Plan, Welcome};
use tacit_protocol::session::{Finish, Sent};
use tacit_protocol::study::{Outcome, Text};
use tacit_protocol::{Problem, ProblemCode};
use uuid::Uuid;

use crate::api::{self, Answer};
use crate::camera::{self, Camera, Equipment};
use crate::link::{Application, Link, Ticket, Wallet};
use crate::pages::ending::Farewell;
use crate::pages::trouble::Trouble;
use crate::pages::{camera_check, consent, ending};
use crate::sitting::Sitting;
use crate::stage::Stop;
use crate::stream::Outbox;
use crate::{browser, texts, ui};

pub async fn run() {
    let link = Link::current();
    let _banner = link.is_preview().then(consent::preview_banner);
    let farewell = async {
        let welcome = api::welcome(&link).await?;
        texts::adopt(&welcome.presentation);
        let wallet = Wallet::new(&link, welcome.id_parameter.as_deref());
        let visit = Visit { link, welcome, wallet, equipment: Equipment::default() };
        let farewell = visit.resume_or_begin().await?;
        Ok::<_, Problem>((visit, farewell))
    };
    match farewell.await {
        Ok((visit, farewell)) => {
            ending::show(farewell, &visit.wallet, &visit.equipment, visit.link.is_preview()).await;
        }
        Err(problem) => Trouble::from(problem).reload().await,
    }
}

struct Visit {
    link: Link,
    welcome: Welcome,
    wallet: Wallet,
    equipment: Equipment,
}

impl Visit {
    async fn resume_or_begin(&self) -> Answer<Farewell> {
        if let Some(ticket) = self.ticket().await {
            if let Some(farewell) = self.resume(ticket).await? {
                return Ok(farewell);
            }
            self.wallet.discard();
        }
        self.begin().await
    }

    /// The one that is kept, or else the one whose reply an earlier page load never got.
    async fn ticket(&self) -> Option<Ticket> {
        let Some(Application { key, asked: Some(revision) }) = self.wallet.held() else {
            return self.wallet.held();
        };
        self.join(key, revision).await.ok().map(|(ticket, _)| ticket)
    }

    async fn join(&self, key: Uuid, revision: u32) -> Answer<(Ticket, Plan)> {
        let _waiting = ui::waiting(Text::Loading);
        self.wallet.keep(&Application { key, asked: Some(revision) });
        let joined = api::join(&self.link, &self.request(key, revision)).await;
        let joined = joined.inspect_err(|_| self.wallet.keep(&Application { key, asked: None }))?;
        let ticket = Ticket::from(&joined);
        self.wallet.keep(&ticket);
        Ok((ticket, joined.plan))
    }

    async fn begin(&self) -> Answer<Farewell> {
        if self.welcome.availability != Availability::Open {
            return Ok(self.without_session(Outcome::Full));
        }
        let is_missing = |name| self.link.parameters.get(name).is_none_or(String::is_empty);
        if !self.link.is_preview() && self.welcome.id_parameter.as_ref().is_some_and(is_missing) {
            return Ok(Farewell::brief(consent::without_id().await));
        }
        if let Err(trouble) = camera::check_browser() {
            trouble.reload_or_give_up().await;
            return Ok(self.without_session(Outcome::Incompatible));
        }
        self.equipment.prepare();
        match consent::ask().await {
            consent::Decision::Agreed => {}
            consent::Decision::Declined => return Ok(self.without_session(Outcome::Declined)),
            consent::Decision::Withdrew(ending) => return Ok(Farewell::brief(ending)),
        }
        if self.wallet.held::<Ticket>().is_some() {
            // Another tab has joined meanwhile.
            return browser::reload().await;
        }
        let application = self.wallet.held().unwrap_or_else(Application::new);
        self.wallet.keep(&application);
        let key = application.key;
        let report = api::check_reporter(&self.link, key);
        let Some(camera) = camera_check::run(&self.equipment, &report).await else {
            return Ok(self.without_session(Outcome::Incompatible));
        };
        let (ticket, plan) = match self.join(key, self.welcome.revision).await {
            Err(Problem { code: ProblemCode::StudyFull | ProblemCode::StudyNotOpen, .. }) => {
                return Ok(self.without_session(Outcome::Full));
            }
            joined => joined?,
        };
        let outbox = Outbox::open(&ticket).await;
        self.take_part(ticket, plan, outbox, camera).await
    }

    /// Gives nothing if the session is gone, or belongs to somebody else.
    async fn resume(&self, ticket: Ticket) -> Answer<Option<Farewell>> {
        let waiting = ui::waiting(Text::Loading);
        // The plan knows which steps are done only once their batches have arrived. A step whose
        // end is refused is simply not done.
        let outbox = Outbox::open(&ticket).await;
        outbox.emptied().await.ok();
        let plan = match api::plan(&ticket).await {
            Err(Problem { code: ProblemCode::Unauthenticated | ProblemCode::NotFound, .. }) => {
                outbox.discard().await;
                return Ok(None);
            }
            plan => plan?,
        };
        drop(waiting);
        texts::adopt(&plan.presentation);
        if let Some(ending) = plan.ending.clone() {
            self.wallet.retire(&ticket);
            return Ok(Some(Farewell::after(ending, ticket, &plan)));
        }
        let outcome = if plan.steps.iter().all(|it| plan.completed_steps.contains(&it.step.id)) {
            Outcome::Completed
        } else if plan.place_lost {
            Outcome::Full
        } else {
            self.equipment.prepare();
            match consent::welcome_back(self.wallet.personal).await {
                consent::Return::Stranger => return Ok(None),
                consent::Return::Stop(outcome) => outcome,
                consent::Return::Resume => {
                    match camera_check::run(&self.equipment, &|_| ()).await {
                        Some(camera) => {
                            return self.take_part(ticket, plan, outbox, camera).await.map(Some);
                        }
                        None => Outcome::Incompatible,
                    }
                }
            }
        };
        self.end(ticket, &plan, outbox, outcome, None).await.map(Some)
    }

    async fn take_part(
        &self,
        ticket: Ticket,
        plan: Plan,
        outbox: Outbox,
        camera: Camera,
    ) -> Answer<Farewell> {
        let sitting =
            Sitting { ticket: &ticket, wallet: &self.wallet, plan: &plan, outbox: &outbox };
        let (result, run) = sitting.run(camera).await;
        let outcome = match result {
            Ok(()) => Outcome::Completed,
            Err(Stop::Chosen(outcome)) => outcome,
            Err(Stop::Refused(Problem { code: ProblemCode::StudyFull, .. })) => Outcome::Full,
            Err(Stop::Refused(problem)) => return Err(problem),
            Err(Stop::Trouble(trouble)) => {
                trouble.reload_or_give_up().await;
                Outcome::Incompatible
            }
        };
        self.end(ticket, &plan, outbox, outcome, run).await
    }

    async fn end(
        &self,
        ticket: Ticket,
        plan: &Plan,
        outbox: Outbox,
        outcome: Outcome,
        run: Option<u32>,
    ) -> Answer<Farewell> {
        if outcome == Outcome::Withdrawn {
            let _waiting = ui::waiting(Text::Deleting);
            outbox.discard().await;
            let ending = api::withdraw(ticket.receipt).await?;
            self.wallet.discard();
            return Ok(Farewell::brief(ending));
        }
        let _waiting = ui::waiting(Text::Saving);
        outbox.emptied().await?;
        let sent = run.map(|run| Sent { run, batches: outbox.made(run) });
        let ending = api::finish(&ticket, &Finish { outcome, sent: Vec::from_iter(sent) }).await?;
        self.wallet.retire(&ticket);
        Ok(Farewell::after(ending, ticket, plan))
    }

    fn request(&self, key: Uuid, revision: u32) -> Join {
        let parameters = &self.link.parameters;
        let mut kept = parameters.clone();
        kept.retain(|name, _| self.welcome.parameters.contains(name));
        Join {
            revision,
            key: Some(key),
            parameters: kept,
            preview: parameters.get("preview").cloned(),
            condition: parameters.get("condition").cloned(),
        }
    }

    fn without_session(&self, outcome: Outcome) -> Farewell {
        let exit = self.welcome.exits.get(&outcome).map(|exit| exit.filled(&self.link.parameters));
        Farewell::brief(Ending { outcome, exit: exit.unwrap_or_default() })
    }
}
