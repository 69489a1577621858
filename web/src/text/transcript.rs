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

    copy: "Copy" | "复制",
    copy_message: "Copy message" | "复制消息",
    copy_answer: "Copy answer" | "复制回答",
    copy_code: "Copy code" | "复制代码",
    copy_markdown: "Copy as Markdown" | "复制为 Markdown",
    copied: "Copied" | "已复制",
    not_copied: "The browser refused to copy" | "浏览器拒绝了复制",
    edit_and_resend: "Edit and resend" | "编辑并重新发送",
    edited_message: "Edited message" | "修改后的消息",
    resend: "Rewind and send" | "回退并发送",
    resend_help: "Takes back this turn and all later ones, with their changes to files."
        | "将撤回本回合及之后的所有对话，以及它们对文件的修改。",
    fork_before: "Fork from before this message" | "从此消息之前分叉",
    fork_after: "Fork from the end of this turn" | "从本回合结束处分叉",
    rewind_before: "Rewind to before this message" | "回退到此消息之前",

    stalled: "Stopped: the model's calls were getting nowhere." | "已停止：模型的调用没有任何进展。",
    compacting(tokens): "Writing notes on about {tokens} tokens of earlier messages."
        | "正在为约 {tokens} 个 token 的较早消息撰写笔记。",
    compacted: "Compacted: the model now sees these notes in place of earlier messages"
        | "已压缩：模型现在看到的是这些笔记，而非较早的消息",
    rewound: "The conversation was rewound to here." | "对话已回退到此处。",
    redo: "Redo" | "重做",
    forked: "This session was forked here." | "本会话从此处分叉。",
    open_original: "Open the original" | "打开原会话",
    no_checkpoints(reason): "Changes to files are not recorded, so they cannot be undone: {reason}"
        | "文件的修改未被记录，因此无法撤销：{reason}",
    worktree(branch, folder): "Working on the branch {branch}, in {folder}"
        | "正在分支 {branch} 上工作，位于 {folder}",
    committed(commit): "Committed as {commit}." | "已提交为 {commit}。",
    nothing_committed: "Nothing was committed." | "没有提交任何内容。",
    left_out(files): "Left for you to commit, as they need one of git's filters: {files}"
        | "以下文件需要 git 过滤器，请自行提交：{files}",
    commit_failed(reason): "The changes stay uncommitted in the worktree. {reason}"
        | "修改仍留在工作树中，未能提交。{reason}",
    open_child: "Open its session" | "打开其会话",
    child_session: "Child session" | "子会话",
    read_only: "Another session started this one, so it can only be read." | "本会话由另一个会话发起，因此只能查看。",
    open_elsewhere: "Open elsewhere" | "已在别处打开",
    back_to_parent: "Back to that session" | "返回该会话",
}
