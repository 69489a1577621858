//! The words of the dialogs.

phrases! {
    settings: "Settings" | "设置",
    theme: "Theme" | "主题",
    theme_system: "Same as the system" | "跟随系统",
    theme_light: "Light" | "浅色",
    theme_dark: "Dark" | "深色",
    language_label: "Language" | "语言",

    connect_model: "Connect a model" | "连接模型",
    provider: "Provider" | "提供商",
    provider_address: "Address" | "地址",
    api_key: "API key" | "API 密钥",
    key_missing: "Paste your key" | "粘贴你的密钥",
    key_present: "Leave empty to keep the present key" | "留空则沿用现有密钥",
    key_not_needed: "Usually not needed" | "通常不需要",
    key_privacy: "The host keeps the key in a file that only you can read." | "密钥由主机保存在只有你能读取的文件中。",
    test_connection: "Test the connection" | "测试连接",
    connection_works(count): "Connected. Models on offer: {count}." | "连接成功，共有 {count} 个模型。",
    no_models_listed: "The provider answered, but lists no model. Load one there, then test again."
        | "提供商已应答，但没有列出任何模型。请先在那里加载模型，再重新测试。",
    use_model: "Use this model" | "使用此模型",
    other_providers(file): "Other providers go in {file}" | "其他提供商可写入 {file}",

    add_workspace: "Add a workspace" | "添加工作区",
    folder_path: "The folder's full path" | "文件夹的完整路径",
    add_folder: "Add" | "添加",

    session_actions: "Session" | "会话",
    session_title: "Title" | "标题",
    rename: "Rename" | "重命名",
    fork_session: "Fork" | "分叉",
    export_markdown: "Export as Markdown" | "导出为 Markdown",
    export_jsonl: "Export as JSON Lines" | "导出为 JSON Lines",
    archive: "Archive" | "归档",
    unarchive: "Take out of the archive" | "取消归档",
    delete_session: "Delete…" | "删除…",
    delete_question: "Delete this session?" | "删除此会话？",
    delete_warning(title): "“{title}” and its history will be gone for good. The workspace's files stay as they are."
        | "“{title}”及其历史记录将被永久删除。工作区中的文件不受影响。",
    delete_for_good: "Delete" | "删除",
}
