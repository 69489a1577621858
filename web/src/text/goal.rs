//! The words of the goal's views.

phrases! {
    command_input: "Command input" | "命令输入",
    round(round): "Round {round}" | "第 {round} 轮",
    goal: "Goal" | "目标",
    objective: "Objective" | "目标内容",
    phase_active: "Active, armed" | "进行中，已启动",
    phase_unarmed: "Active, not armed" | "进行中，未启动",
    phase_paused: "Paused" | "已暂停",
    phase_blocked: "Blocked" | "受阻",
    phase_complete: "Complete" | "已完成",
    rounds: "Rounds" | "轮数",
    time: "Time" | "用时",
    edit_goal: "Edit goal" | "编辑目标",
    pause_goal: "Pause goal" | "暂停目标",
    resume_goal: "Resume goal" | "继续目标",
    clear_goal: "Clear goal" | "清除目标",
}
