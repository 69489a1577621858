//! The words of the frame: the connection, the session list and the screens without a conversation.

phrases! {
    product: "Goalpost" | "Goalpost",
    tab_title(title): "{title} · Goalpost" | "{title} · Goalpost",
    connection_lost: "Cannot reach the host. Reconnecting…" | "无法连接主机，正在重连…",
    unreachable: "The host cannot be reached." | "无法连接主机。",
    unreadable(status): "The host gave an answer that this page cannot read (HTTP {status})."
        | "本页面无法读取主机的应答（HTTP {status}）。",

    token_title: "This page needs its token" | "此页面需要访问令牌",
    token_help: "Goalpost prints a link that holds the token when it starts. Run this in a terminal, even if it is already running, and open the link:"
        | "Goalpost 启动时会输出带令牌的链接。即使它已在运行，也可以在终端执行下面的命令，然后打开链接：",
    token_refused: "The host did not accept the token that this browser had." | "主机不接受此浏览器保存的令牌。",
    token_label: "Or paste the link or the token" | "或粘贴链接或令牌",
    token_submit: "Continue" | "继续",

    sessions: "Sessions" | "会话",
    no_sessions: "Sessions appear here once the model has worked in them." | "模型开始工作后，会话会显示在这里。",
    new_session: "New session" | "新会话",
    show_sessions: "Show sessions" | "显示会话列表",
    just_now: "now" | "刚刚",
    minutes_ago(count): "{count}m" | "{count} 分钟",
    hours_ago(count): "{count}h" | "{count} 小时",
    days_ago(count): "{count}d" | "{count} 天",
    unknown_session: "There is no such session" | "没有这个会话",
    unknown_session_help: "It was deleted, or the link belongs to another data folder." | "它已被删除，或者链接属于另一个数据目录。",
    cannot_open: "The session could not be opened" | "无法打开会话",

    hero_title: "What does done look like?" | "怎样才算完成？",
    hero_help: "Ask for anything, or set a goal and let the agent work until it is met." | "提出问题，或设定目标让智能体做到达成。",
    no_model: "No model is connected yet. Commands already work." | "尚未连接模型，命令现在就能用。",

    search_sessions: "Search sessions" | "搜索会话",
    no_hits: "No session holds all of these words." | "没有包含这些词的会话。",
    all_goals: "Goals" | "目标",
    archived: "Archived" | "已归档",
    more_sessions(count): "{count} more" | "还有 {count} 个",
    mark_waiting: "Waiting" | "等你处理",
    mark_blocked: "Blocked" | "受阻",
    actions_for(title): "Actions for {title}" | "“{title}”的操作",
    new_in_workspace(folder): "New session in {folder}" | "在 {folder} 中新建会话",
    new_in_worktree(folder): "New session in a worktree of {folder}" | "在 {folder} 的新工作树中新建会话",
}
