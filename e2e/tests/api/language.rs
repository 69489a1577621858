//! Fails when a built-in command says something that the Chinese catalogue lacks.

use goalpost_e2e::*;
use shared::language::Language;

/// What is typed as it stands, in any language.
const KEYWORDS: &str = "edit pause resume clear status stop revoke restart low medium high default plan ask workspace \
    full model git shell cargo test true false providers mcp yes no Goalpost Token MCP N M A scripted anthropic deepseek gemini llamacpp \
    lmstudio ollama openai openrouter";

const WITHOUT_A_MODEL: &str = "/help; /goal; /goal clear; /goal pause; /goal edit; /goal --rounds 3; /goal --错 甲; \
    /goal --check; /goal --check '; /goal --rounds 错 甲; /goal --rounds 0 甲; /goal --time 错 甲; /goal --tokens 错 甲; \
    /goal --cost 错 甲; /goal --no-judge=1 甲; /goal —错 甲; /goal --protect ../甲 甲; /goal --check '' 甲; /goal 甲; /goal 乙; \
    /goal resume; /goal edit --check true --protect 丙 --no-judge --rounds 3 --time 1h --tokens 2M 乙; /goal status; \
    /goal accept; /goal pause; /goal pause; /goal; /goal clear; /model; /model 错; /model 错/错; /effort; /effort high; \
    /effort 错; /permissions; /permissions plan; /permissions ask; /permissions full; /permissions 错; /compact; /undo; \
    /undo 错; /rewind; /rewind 9; /redo; /redo --conversation; /diff; /fork; /fork 9; /worktree 错; /rules; /rules 错; \
    /rules revoke 1; /jobs; /jobs 错; /jobs stop 1; /shell; /shell false; /mcp; /mcp 错; /skills; /trust; /trust 错; /trust yes; /trust no; /new; /错; 你好";

const WITH_A_MODEL: &str = "/model; 写; /diff; /rewind; /fork 1; /undo; /redo; /rewind 1 --files; /goal --cost 1 甲; \
    /goal --rounds 1 --check false 甲; /goal; /goal resume; /goal pause; /goal edit --rounds 9; /goal resume; /goal; /compact";

/// The words that are neither keywords nor parts of a path, an option or a number.
fn english_words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"/-_.".contains(c));
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic());
    let is_keyword = |word: &str| KEYWORDS.split_whitespace().any(|keyword| keyword == word);
    words.map(|word| word.trim_end_matches('.')).filter(is_word).filter(|word| !is_keyword(word)).collect()
}

async fn untranslated(host: &Host, prompts: &str) -> Vec<String> {
    let (session, mut missed) = (host.new_session().await, Vec::new());
    for prompt in prompts.split("; ") {
        let said = match session.try_prompt(prompt).await {
            Ok(accepted) => accepted["command"]["text"].as_str().unwrap_or_default().to_owned(),
            Err(refusal) => refusal.message,
        };
        session.idle().await;
        let translated = Language::Chinese.translate(&said);
        // A patch and an error of git's are quoted as they are.
        let own_words = translated.split("diff --git").next().unwrap().split("fatal:").next().unwrap();
        let english = own_words.lines().filter(|line| !english_words(line).is_empty());
        missed.extend(english.map(|line| format!("{prompt} => {line}")));
    }
    missed
}

#[tokio::test]
async fn every_built_in_command_answers_in_chinese() {
    let model = ScriptedModel::responding(|seen| match seen.index {
        0 => Reply::call("write", json!({ "path": "丁", "content": "一\n" })),
        _ => Reply::text("好"),
    })
    .await;
    let mut missed = untranslated(&Host::keyless().await, WITHOUT_A_MODEL).await;
    missed.extend(untranslated(&Host::with(&model).await, WITH_A_MODEL).await);
    assert!(missed.is_empty(), "add these to shared/src/language/chinese: {missed:#?}");
}
