//! The words of the composer.

phrases! {
    no_model_chip: "No model" | "未连接模型",
    model: "Model" | "模型",
    permissions: "Permissions" | "权限",

    message: "Message" | "消息",
    placeholder: "A message, / for commands, @ for files" | "发送消息，/ 使用命令，@ 引用文件",
    placeholder_running: "Queue a message for after this turn" | "输入消息，本回合结束后发送",
    completions: "Completions" | "补全建议",
    send: "Send" | "发送",
    enqueue: "Queue (Enter)" | "排队（Enter）",
    steer: "Steer" | "插话",
    steer_help: "Reach the model in this turn (Ctrl+Enter)" | "在本回合内告诉模型（Ctrl+Enter）",
    stop: "Stop" | "停止",
    send_as_message: "Send as message" | "作为消息发送",
    send_as_message_help: "Alt+Enter" | "Alt+Enter",
    restore_draft: "Add to draft" | "加入草稿",
    dismiss: "Dismiss" | "忽略",
    queue: "Waiting messages" | "等待中的消息",
    queued: "Queued" | "排队中",
    steering: "Steering" | "插话中",
    queue_held: "Held since the host restarted." | "主机重启后已暂缓发送。",
    send_now: "Send now" | "立即发送",

    edit_queued: "Edit in the composer" | "取回编辑",
    runs_in_shell: "Runs in your shell, outside the sandbox. Alt+Enter sends it as a message."
        | "将在沙箱之外用你的 shell 运行。按 Alt+Enter 可改为作为消息发送。",

    attach_image: "Attach an image" | "添加图片",
    remove_image: "Remove the image" | "移除图片",
    command_with_images: "A command cannot carry an image. Remove the image, or send both as a message."
        | "命令不能附带图片。请移除图片，或将两者作为消息发送。",
    not_an_image(name): "{name} is not a PNG, JPEG, GIF or WebP image. For a file in the workspace, type @."
        | "{name} 不是 PNG、JPEG、GIF 或 WebP 图片。要引用工作区中的文件，请输入 @。",
    image_too_large(name, limit): "{name} is over {limit} MiB." | "{name} 超过了 {limit} MiB。",
    image_unreadable(name): "{name} is empty or cannot be read." | "{name} 为空或无法读取。",

    other_model: "Another model…" | "其他模型…",
    level_plan: "Plan only" | "仅规划",
    level_ask: "Ask first" | "先询问",
    level_workspace: "Workspace" | "工作区",
    level_full: "Full access" | "完全访问",
    context_used(amount): "Context {amount}" | "上下文 {amount}",
    cost_not_known: "cost unknown" | "费用未知",
    usage_details(used, limit, total): "Tokens in the context: {used}. Its size: {limit}. Used in this session: {total}."
        | "上下文中的 Token：{used}。上下文容量：{limit}。本会话累计：{total}。",
}
