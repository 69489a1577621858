//! `/model`, `/effort` and `/permissions`: what a session runs with.

use std::sync::Arc;

use shared::{
    event::EventBody,
    rpc::{Done, ErrorCode, RpcError, session::Configure},
    settings::{ModelName, Permissions, SessionSettings},
};

use super::{Command, CommandResult, words};
use crate::{DuplicateName, Host, Registry, session::Session};

pub(super) fn register(registry: &mut Registry) -> Result<(), DuplicateName> {
    registry.method(configure)?;
    registry.command(
        Command::immediate("model", "Show or switch the model", model)
            .hint("[provider/model]")
            .words(known_models),
    )?;
    let effort = Command::immediate("effort", "Show or set how hard the model thinks", effort);
    registry.command(effort.hint("[low|medium|high|default]").words(|_| words("low medium high default")))?;
    let permissions =
        Command::immediate("permissions", "Show or set what the model may do unasked", permissions);
    registry.command(
        permissions
            .hint("[plan|ask|workspace|full]")
            .words(|_| Permissions::ALL.map(|level| level.to_string()).into()),
    )
}

fn change(session: &mut Session, edit: impl FnOnce(&mut SessionSettings)) {
    let mut settings = session.state().settings.clone();
    edit(&mut settings);
    if settings != session.state().settings {
        session.append(EventBody::SettingsChange(settings));
    }
}

fn known_models(host: &Host) -> Vec<String> {
    host.models.providers().iter().flat_map(|provider| &provider.models).map(ToString::to_string).collect()
}

fn switch_model(session: &mut Session, name: ModelName) -> Result<(), RpcError> {
    session.host().models.resolve(&name).map_err(|error| ErrorCode::NoModel.with(error))?;
    change(session, |settings| settings.model = Some(name));
    Ok(())
}

async fn configure(
    host: Arc<Host>,
    Configure { session_id, model, permissions }: Configure,
) -> Result<Done, RpcError> {
    let configure = move |session: &mut Session| {
        session.refuse_if_child()?;
        model.map(|name| switch_model(session, name)).transpose()?;
        change(session, |settings| settings.permissions = permissions.or(settings.permissions));
        Ok(Done {})
    };
    host.session(&session_id).await?.call(configure).await?
}

fn model(session: &mut Session, args: &str) -> CommandResult {
    if !args.trim().is_empty() {
        switch_model(session, args.trim().parse()?)?;
    }
    Ok(session.model().map_or_else(|none| none.message, |model| format!("Model: {}", model.name())).into())
}

fn effort(session: &mut Session, args: &str) -> CommandResult {
    match args.trim() {
        "" => {}
        "default" => change(session, |settings| settings.effort = None),
        level => {
            let effort = level.parse()?;
            change(session, |settings| settings.effort = Some(effort));
        }
    }
    let effort = session.state().settings.effort;
    Ok(format!("Effort: {}", effort.map_or("the model's default".into(), |effort| effort.to_string())).into())
}

fn permissions(session: &mut Session, args: &str) -> CommandResult {
    if !args.trim().is_empty() {
        let level = args.trim().parse()?;
        change(session, |settings| settings.permissions = Some(level));
    }
    let level = session.permissions();
    Ok(format!("Permissions: {level}. {}", level.meaning()).into())
}
