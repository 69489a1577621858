//! The words of the transcript.

phrases! {
    transcript: "Transcript" | "对话记录",
    load_older: "Load earlier messages" | "加载更早的消息",
    jump_to_latest: "Jump to the latest" | "跳到最新",
    working: "Working" | "工作中",
    reasoning: "Reasoning" | "思考过程",
    command: "Command" | "命令",
    retry(attempt, wait, reason): "Retry {attempt} after {wait}: {reason}" | "{wait} 后第 {attempt} 次重试：{reason}",
    output_limit: "The answer reached the model's output limit." | "回答达到了模型的输出上限。",
    filtered: "The provider's filter ended the answer." | "提供商的内容过滤中止了回答。",
    cancelled: "Stopped." | "已停止。",
    interrupted: "Interrupted: the host went down during this turn." | "已中断：主机在本回合中停止了运行。",
    turn_failed(reason): "The turn failed. {reason}" | "本回合失败。{reason}",
}
