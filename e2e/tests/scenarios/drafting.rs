use fantoccini::key::Key;
use goalpost_e2e::{page::*, *};

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const THUMBNAIL: &str = ".composer img";

/// Pastes or drops a file on the composer.
async fn hand_over(page: &Page, how: &str, media_type: &str) {
    let script = "const [how, type, base64] = arguments[0], data = new DataTransfer();
        data.items.add(new File([Uint8Array.from(atob(base64), c => c.charCodeAt(0))], 'shot', { type }));
        const options = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
        document.querySelector('[data-composer]').dispatchEvent(new (how == 'drop' ? DragEvent : ClipboardEvent)(how, options))";
    page.eval(script, json!([how, media_type, PNG])).await;
}

#[tokio::test]
async fn arguments_and_mentions_are_completed_at_the_caret() {
    let host = Host::setup().file("src/main.rs", "").file("my notes.md", "").start().await;
    let page = Page::open(&host).await;
    page.write("/permissions p").await;
    page.reads("[role=option] .name", &["plan"]).await;
    page.press(&[Key::Tab]).await;
    page.has_draft("/permissions plan ").await;
    page.press(&[Key::Enter]).await;
    page.shows(RESULT, "Permissions: plan").await;

    page.write("看@notes").await;
    page.reads("[role=option][aria-selected=true] .name", &["@\"my notes.md\""]).await;
    page.click("[role=option]").await;
    page.write(&format!("too{}@mai", Key::Left.to_string().repeat(3))).await;
    page.reads("[role=option][aria-selected=true] .name", &["@src/main.rs"]).await;
    page.press(&[Key::Enter]).await;
    page.has_draft("看@\"my notes.md\" @src/main.rs too").await;
}

#[tokio::test]
async fn images_outlive_a_reload_and_a_command_with_one_is_refused_and_kept() {
    let model = ScriptedModel::start([Reply::text("Two dots.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    hand_over(&page, "drop", "image/svg+xml").await;
    page.shows(ERROR, "shot is not a PNG").await;
    for how in ["paste", "drop", "paste"] {
        hand_over(&page, how, "image/png").await;
    }
    page.counts(THUMBNAIL, 3).await;
    page.choose("Remove the image").await;
    page.send("/goal match this").await;
    page.shows(ERROR, "cannot carry an image").await;
    page.audit("images").await;
    page.reload().await;
    page.has_draft("/goal match this").await;
    page.counts(THUMBNAIL, 2).await;
    assert!(page.session().await.log().await.is_empty());

    page.press(&[Key::Alt, Key::Enter]).await;
    page.shows(ANSWER, "Two dots.").await;
    page.lacks(THUMBNAIL).await;
    assert_eq!(model.request(0).await.messages.last().unwrap().images.len(), 2);
}

#[tokio::test]
async fn a_bang_runs_a_shell_line_but_a_markdown_image_is_a_message() {
    let model = ScriptedModel::start([Reply::text("A logo.")]).await;
    let host = Host::setup().model(&model).file("a.txt", "from the file").start().await;
    let page = Page::open(&host).await;
    page.write("!cat a.txt").await;
    page.shows(".composer", "outside the sandbox").await;
    page.press(&[Key::Enter]).await;
    page.shows(RESULT, "from the file").await;
    page.send("!sleep 600").await;
    page.shows(".command[data-status=running]", "sleep 600").await;
    page.press(&[Key::Escape]).await;
    page.sees(".command[data-status=error]").await;
    page.has_draft("!sleep 600").await;
    page.fill(COMPOSER, &format!("![logo](a.png){}", Key::Enter)).await;
    assert_eq!(model.request(0).await.last_text(), "![logo](a.png)");
}

#[tokio::test]
async fn a_queued_prompt_goes_back_to_the_composer_with_its_image() {
    let model = ScriptedModel::start([Reply::text("Busy").then_keep_alive(), Reply::text("Next.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("first").await;
    page.shows(ANSWER, "Busy").await;
    hand_over(&page, "paste", "image/png").await;
    page.sees(THUMBNAIL).await;
    page.send("queued").await;
    page.write("newer").await;
    page.sees("[data-queue]").await;
    page.audit("queue").await;
    page.choose("Edit in the composer").await;
    page.has_draft("queued\n\nnewer").await;
    page.lacks("[data-queue]").await;
    page.send("!").await;
    page.sees("[data-queue]").await;
    page.press(&[Key::Escape]).await;

    let request = model.request(1).await;
    assert_eq!((request.last_text(), request.messages.last().unwrap().images.len()), ("queued\n\nnewer!", 1));
}

#[tokio::test]
async fn up_recalls_what_was_sent_and_never_replaces_typing() {
    let model = ScriptedModel::start([Reply::text("Hi.")]).await;
    let host = Host::with(&model).await;
    let page = Page::open(&host).await;
    page.send("hello").await;
    page.shows(ANSWER, "Hi.").await;
    page.send("/help").await;
    page.sees(RESULT).await;
    page.reload().await;
    for (key, draft) in
        [(Key::Up, "/help"), (Key::Up, "hello"), (Key::Up, "hello"), (Key::Down, "/help"), (Key::Down, "")]
    {
        page.press(&[key]).await;
        page.has_draft(draft).await;
    }
    page.write("mine").await;
    page.press(&[Key::Up]).await;
    page.has_draft("mine").await;
}
