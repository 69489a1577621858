//! The words of the composer.

phrases! {
    no_model_chip: "No model" | "未连接模型",
    model: "Model" | "模型",
    permissions: "Permissions" | "权限",

    message: "Message" | "消息",
    placeholder: "Send a message, or type / for commands" | "发送消息，或输入 / 使用命令",
    placeholder_running: "Queue a message for after this turn" | "输入消息，本回合结束后发送",
    commands: "Commands" | "命令",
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
}
