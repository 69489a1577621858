//! The words of the panel beside the conversation.

phrases! {
    goal_rounds: "Goal by round" | "目标的各轮",
    by_round: "Spend and checks by round" | "各轮的用量与检查",
    plot_scale(most): "Bars are tokens, up to {most}. Below them, a line for each check."
        | "柱高表示 token 数，最高 {most}；下方每行对应一项检查。",
    goal_start: "Start" | "起点",
    token_count(count): "{count} tokens" | "{count} 个 token",
    checks_passed(passed, count): "{passed} of {count} passed" | "{count} 项中 {passed} 项通过",
    round_rewound: "rewound" | "已回退",
    rewind_to_here: "Rewind to here" | "回退到此处",
    rewind_round_help: "Takes back all that came after." | "撤回此后的所有内容。",
    pause_to_rewind: "To rewind to here, stop the work first." | "要回退到此处，请先停止当前工作。",
    changed_files: "Changed files" | "已修改的文件",
    no_changes: "No file has changed." | "没有文件被修改。",
    file_added: "added" | "新增",
    file_modified: "modified" | "修改",
    file_deleted: "deleted" | "删除",
    log: "Log" | "日志",
    requests_only: "Only requests to the model" | "仅显示对模型的请求",
    load_older_events: "Load earlier events" | "加载更早的事件",
    what_was_sent: "What the model was sent" | "发送给模型的内容",
    sent_to(model): "Sent to {model}" | "发送给 {model}",
    system_prompt: "System prompt" | "系统提示词",
    tool_definitions: "Tools" | "工具",
}
