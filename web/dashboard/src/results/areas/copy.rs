//! Copies the areas of another stimulus to this one.

use tacit_protocol::analysis::{Areas, Region, Surface};

use super::Editor;
use crate::api;
use crate::ui::*;

pub fn ask(editor: Editor) {
    let (study, own) = (editor.shown.filter.study, editor.shown.surface.get_value().id);
    overlay::open("Copy areas", move || {
        let own = own.clone();
        Remote::<Vec<Surface>>::all(move || study.path("/surfaces")).view(move |all| {
            let others = all
                .iter()
                .filter(|other| other.id != own)
                .map(|other| (other.id.clone(), other.name.clone()));
            let others = Vec::from_iter(others);
            let Some((first, _)) = others.first() else {
                return prose("The study has no other stimulus.");
            };
            let chosen = Bind::new(first.clone());
            let field = Field::new("From")
                .hint("They are added to this stimulus's own, in the same places.");
            form("Copy", field.select(others, chosen), move || async move {
                let path =
                    format!("/surfaces/{}/areas", js_sys::encode_uri_component(&chosen.peek()));
                let mut areas = api::get::<Areas>(study.path(&path)).await?.areas;
                areas.retain(|area| matches!(area.region, Region::Shape { .. }));
                if areas.is_empty() {
                    return Err(api::invalid("That stimulus has no drawn areas."));
                }
                areas.into_iter().for_each(|area| editor.add(&area.name, area.region));
                overlay::close();
                Ok(())
            })
        })
    });
}
