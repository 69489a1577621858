//! A draft's images: pasted, dropped or picked, and kept until they are sent.

use leptos::{ev, html, prelude::*, task::spawn_local};
use shared::{
    ids::SessionId,
    message::{Block, ImageType, MAX_IMAGE_MIB, Part},
    rpc::session::GetBlob,
};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList, FileReader};

use crate::{
    app::App,
    markup::{div, live},
    rpc::Failure,
    session::Session,
    storage::Storage,
    text,
    widgets::{Icon, icon_button},
};

fn key(session: &SessionId) -> String {
    format!("goalpost.images.{session}")
}

pub fn kept(session: &SessionId) -> Vec<Block> {
    Storage::Tab.get(&key(session)).and_then(|json| shared::json::from_str(&json).ok()).unwrap_or_default()
}

pub fn keep(session: &SessionId, images: &[Block]) {
    let json = serde_json::to_string(images).ok().filter(|_| !images.is_empty());
    Storage::Tab.set(&key(session), &json.unwrap_or_default());
}

impl App {
    /// The images of a logged message, to send again.
    pub async fn images_of(self, content: &[Part]) -> Result<Vec<Block>, Failure> {
        let mut images = Vec::new();
        for part in content {
            if let Part::Image { media_type, blob } = part {
                let data = self.call(GetBlob { blob: blob.clone() }).await?.data;
                images.push(Block::Image { media_type: *media_type, data });
            }
        }
        Ok(images)
    }
}

/// Whether there were any files.
pub fn attach(session: Session, files: Option<FileList>) -> bool {
    let files: Vec<File> =
        files.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
    let (app, id, any) = (session.app, session.id(), !files.is_empty());
    spawn_local(async move {
        for file in files {
            match read(&file).await {
                Ok(image) => app.add_to_draft(&id, "", vec![image]),
                Err(problem) if session.is_open() => session.report(problem),
                Err(_) => {}
            }
        }
    });
    any
}

async fn read(file: &File) -> Result<Block, String> {
    let media_type: ImageType =
        shared::json::from_value(&file.type_().into()).map_err(|_| text::not_an_image(file.name()))?;
    if file.size() > (MAX_IMAGE_MIB << 20) as f64 {
        return Err(text::image_too_large(file.name(), MAX_IMAGE_MIB));
    }
    let data = base64(file).await.ok_or_else(|| text::image_unreadable(file.name()))?;
    Ok(Block::Image { media_type, data })
}

async fn base64(file: &File) -> Option<String> {
    let reader = FileReader::new().ok()?;
    let ended = js_sys::Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_data_url(file).ok()?;
    JsFuture::from(ended).await.ok()?;
    let address = reader.result().ok()?.as_string()?;
    Some(address.split_once(',')?.1.to_owned()).filter(|data| !data.is_empty())
}

/// A file may be dropped anywhere: the browser would otherwise leave the page to show it.
pub fn take_drops(session: Session) {
    let over = window_event_listener(ev::dragover, |drag| {
        if drag.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            drag.prevent_default();
        }
    });
    let dropped = window_event_listener(ev::drop, move |drop| {
        if attach(session, drop.data_transfer().and_then(|data| data.files())) {
            drop.prevent_default();
        }
    });
    on_cleanup(move || {
        over.remove();
        dropped.remove();
    });
}

pub fn picker(session: Session) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    let picked = move |_| {
        if let Some(input) = input.get_untracked() {
            attach(session, input.files());
            input.set_value("");
        }
    };
    let open = move || _ = input.get_untracked().map(|input| input.click());
    view! {
        <input type="file" hidden multiple accept="image/png,image/jpeg,image/gif,image/webp" node_ref=input on:change=picked />
        {icon_button("icon-button", Icon::ATTACH, text::attach_image(), open)}
    }
    .into_any()
}

pub fn thumbnails(session: Session) -> AnyView {
    let draft = session.draft;
    let thumbnail = move |(index, block): (usize, &Block)| {
        let Block::Image { media_type, data } = block else { return None };
        let image =
            view! { <img alt=text::image() src=format!("data:{};base64,{data}", media_type.mime()) /> };
        let remove = move || draft.change_images(|images| drop(images.remove(index)));
        Some(div(
            "thumbnail",
            vec![image.into_any(), icon_button("icon-button", Icon::CLOSE, text::remove_image(), remove)],
        ))
    };
    live(move || div("thumbnails", draft.images.read().iter().enumerate().filter_map(thumbnail).collect()))
}
