//! Words that several parts of the page use.

phrases! {
    demo_notice: "This is a demo. The model is scripted; the host, the tools and the checks are real." | "这是演示。模型按脚本作答；主机、工具和检查都是真实的。",
    close: "Close" | "关闭",
    save: "Save" | "保存",
    cancel: "Cancel" | "取消",
    remove: "Remove" | "移除",
    try_again: "Try again" | "重试",
    show_all: "Show all" | "显示全部",
    running: "Running" | "运行中",
    done: "Done" | "已完成",
    failed: "Failed" | "失败",
    unknown: "unknown" | "未知",
    image: "Attached image" | "附带的图片",
    tokens: "Tokens" | "Token",
    cost: "Cost" | "费用",
}
