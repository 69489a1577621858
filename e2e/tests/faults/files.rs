//! Configuration, command, skill and instruction files as people save them, and where they keep them.

use goalpost_e2e::*;

const PROJECT: &str = "../我的 项目";
const OWN: &str = "../设置 folder";

fn saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[tokio::test]
async fn files_from_windows_work_in_folders_with_spaces_and_chinese() {
    let replies = [
        Reply::call("skill", json!({ "name": "发布" }))
            .and_call("bash", json!({ "command": "echo 好 > '新 文件'" })),
        Reply::text("ok"),
    ];
    let model = ScriptedModel::start(replies).await;
    let config = format!(
        "# 配置\nmodel = \"own/model\"\n[providers.own]\napi = \"openai-chat\"\nbase_url = \"{}\"\n",
        model.base_url()
    );
    let config_file = format!("{OWN}/配置 1.toml");
    let setup = Host::setup().args(&[
        "--workspace",
        PROJECT,
        "--config",
        &config_file,
        "--data-dir",
        "../数据 #1?%20",
    ]);
    for (path, text) in [
        (config_file, config.as_str()),
        (format!("{OWN}/AGENTS.md"), "我的规则\n"),
        (format!("{PROJECT}/AGENTS.md"), "# 项目\n先测试\n"),
        (
            format!("{PROJECT}/.goalpost/commands/Fix it.md"),
            "---\ndescription: 修复\n---\n修复\n$ARGUMENTS\n",
        ),
        (format!("{OWN}/skills/发布 步骤/SKILL.md"), "---\nname: 发布\ndescription: 如何发布\n---\n一\n二\n"),
    ] {
        setup.write(&path, saved_on_windows(text));
    }
    let host = setup.start().await;
    let session = host.new_session().await;
    let log = session.run("/fix-it 登录").await;
    let request = model.request(0).await;
    assert_eq!((request.last_text(), log.results()[0]), ("修复\n登录", "一\n二"));
    assert!(
        request.mentions("我的规则")
            && request.mentions("# 项目\n先测试")
            && request.body.contains("发布: 如何发布")
    );
    assert!(!request.body.contains('\u{feff}'));
    assert_eq!(host.setup.read(&format!("{PROJECT}/新 文件")), "好\n");
    session.prompt("/undo").await;
    assert!(!host.setup.workspace().join(PROJECT).join("新 文件").exists());
}

#[tokio::test]
async fn a_misspelt_key_in_any_table_of_the_configuration_names_its_file_and_line() {
    let models = ["[providers.ollama.models.a]", "[providers.ollama.models.a.usd_per_million]"];
    for table in ["", "[goal]", "[retry]", "[providers.ollama]", "[mcp.a]"].into_iter().chain(models) {
        let setup = Host::setup().key(&saved_on_windows(&format!("# 配置\n{table}\n\nmispelt = 1\n")));
        let (code, said) = setup.goalpost(&["run", "/help"]).await;
        assert_eq!(code, 1, "{table}: {said}");
        has(said, &format!("{}, line 4: unknown field `mispelt`", setup.config_file().display()));
    }
}

#[tokio::test]
async fn a_space_from_a_web_page_in_the_configuration_is_named() {
    let (_, said) = Host::setup().key("permissions =\u{a0}\"plan\"").goalpost(&["run", "/help"]).await;
    assert!(said.contains("line 1") && said.contains("no-break"), "{said}");
}

#[tokio::test]
async fn a_misspelt_key_in_front_matter_names_its_file_and_line_and_a_foreign_one_is_let_be() {
    let setup = Host::setup();
    for (path, keys) in [
        ("commands/lone.md", "description: a\nchek: cargo test"),
        ("commands/goal-cost.md", "check: true\ncots: 5"),
        ("commands/foreign.md", "description: fine\ndescription_zh: 好\nmodel: a\nproject: b\ntitle: c"),
        ("skills/a/SKILL.md", "description: a\ndisable-model-invokation: true"),
    ] {
        setup.write(&format!(".goalpost/{path}"), saved_on_windows(&format!("---\n{keys}\n---\nText")));
    }
    let host = setup.start().await;
    let session = host.new_session().await;
    let help = session.prompt("/help").await;
    has(&help, "commands/lone.md cannot be used: line 3: `chek` is not a key, but `check` is.");
    has(&help, "commands/goal-cost.md cannot be used: line 3: a goal has no `cots`");
    has(&help, "/foreign — fine");
    has(session.prompt("/skills").await, "skills/a: not offered: line 3: `disable-model-invokation`");
}
