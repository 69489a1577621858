//! Every screen under axe-core, in both themes. The pictures are left in `target/screens`.

use goalpost_e2e::{page::*, *};

use crate::cast::*;

struct Tour {
    page: Page,
    language: &'static str,
    phone: bool,
}

impl Tour {
    async fn start(host: &Host, language: &'static str, phone: bool) -> Self {
        let page = Page::start(host).await;
        page.prefer_language(language).await;
        if phone {
            page.as_phone().await;
        }
        Self { page, language, phone }
    }

    async fn audit(&self, selector: &str, screen: &str) {
        self.page.sees(selector).await;
        let size = if self.phone { "phone" } else { "desk" };
        self.page.audit(&format!("{screen}-{}-{size}", self.language)).await;
    }

    async fn dialog(&self, opener: &str, selector: &str, screen: &str) {
        self.page.click(opener).await;
        self.audit(selector, screen).await;
        self.page.click(".dialog-head button").await;
    }
}

async fn the_frame(language: &'static str, phone: bool) {
    let model = ScriptedModel::responding(|_| {
        Reply::text("The **parser** now keeps `line breaks`.").usage(5200, 300)
    })
    .await;
    let (mut keyless, host) = (Host::keyless().await, Host::with(&model).await);
    let tour = Tour::start(&keyless, language, phone).await;
    let page = &tour.page;
    page.visit("/").await;
    tour.audit("[data-token-screen]", "token").await;
    page.visit(&format!("/s/gone#token={}", keyless.token)).await;
    tour.audit("[data-open-failure]", "unknown").await;
    page.visit("/").await;
    tour.audit("[data-no-model]", "first-run").await;
    tour.dialog("[data-no-model] button", "dialog [name=key]", "model").await;
    page.write("/").await;
    tour.audit("[role=listbox]", "menu").await;
    page.send("help").await;
    tour.audit(RESULT, "help").await;
    page.send("/nope").await;
    page.sees(ERROR).await;
    keyless.kill().await;
    tour.audit(LOST, "refused-and-lost").await;

    for title in ["Speed up the parser's tests", "修复登录页面的错误"] {
        host.new_session().await.run(title).await;
    }
    page.eval("location = arguments[0]", host.url(&format!("/#token={}", host.token))).await;
    page.sees(LISTED).await;
    page.send("Keep line breaks in the parser").await;
    tour.audit("[data-usage]", "conversation").await;
    if tour.phone {
        page.click(".session > header .narrow-only").await;
        tour.audit("[name=search]:focus", "drawer").await;
    }
    tour.dialog(".sidebar > .items > :last-child", "dialog select", "settings").await;
    tour.dialog(".sidebar > .items > :nth-last-child(2)", "dialog [name=folder]", "workspace").await;
    page.click(".listed button").await;
    tour.audit("dialog [name=title]", "actions").await;
    tour.dialog("dialog .danger", "dialog .destroy", "delete").await;
    page.type_into("[name=search]", "parser").await;
    tour.audit(".hit", "search").await;
}

async fn a_goal(language: &'static str, phone: bool) {
    let todos = json!({ "items": [{ "text": "Fix the divisor", "status": "pending" }] });
    let answer = "| Case | Mean |\n| --- | --- |\n| 1, 2, 6 | 3 |\n\n```python\nassert mean([1, 2, 6]) == 3  # now\n```";
    let model = ScriptedModel::start([
        Reply::call("todo", todos).reasoning("The divisor looks wrong."),
        Reply::call("question", json!({ "question": "Keep integers?", "options": ["Yes", "No"] })),
        claim(),
        fix(),
        outside("true"),
        Reply::text(answer),
        claim(),
        verdict(true, "The divisor is right."),
    ])
    .await;
    let host = project(&model).start().await;
    let tour = Tour::start(&host, language, phone).await;
    let page = &tour.page;
    page.visit(&format!("/#token={}", host.token)).await;
    page.send(&format!("/goal --check '{RUN_TESTS}' --protect 'tests/**' Fix the mean")).await;
    tour.audit("[data-question]", "question").await;
    page.click_words("*[@data-question]", "Yes").await;
    tour.audit(APPROVAL, "approval").await;
    let session = page.address().await;
    page.visit("/goals").await;
    tour.audit("[data-goals] a", "goals").await;
    page.visit(&session).await;
    page.click(&format!("{APPROVAL} .primary")).await;
    tour.audit("[data-goal-report=complete]", "report").await;
    page.click(&format!("{GOAL_BAR} .actions button")).await;
    tour.audit(".editor", "editor").await;
    page.press(&[fantoccini::key::Key::Escape]).await;
    page.each("[data-transcript] details", "node.open = true").await;
    page.each("[data-tool=edit]", "node.scrollIntoView()").await;
    tour.audit("[data-tool=edit] .diff", "cards").await;
    for panel in ["goal", "changes", "log"] {
        page.click(&format!("[data-opens={panel}]")).await;
        tour.audit(&format!("[data-panel={panel}] details"), &format!("panel-{panel}")).await;
        page.press(&[fantoccini::key::Key::Escape]).await;
    }
}

#[tokio::test]
async fn the_frame_in_english() {
    the_frame("en", false).await;
}

#[tokio::test]
async fn the_frame_in_chinese_on_a_phone() {
    the_frame("zh-CN", true).await;
}

#[tokio::test]
async fn a_goal_in_english() {
    a_goal("en", false).await;
}

#[tokio::test]
async fn a_goal_in_chinese_on_a_phone() {
    a_goal("zh-CN", true).await;
}
