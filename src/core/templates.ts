/** What bough tells agents. The `prompts` setting overrides each. */
export const TEMPLATES = {
  implement: '{prompt}',
  plan: `Plan this feature. Read the code that it touches and propose how to build and test it, but change no code until I approve the plan.

{prompt}`,
  brainstorm: `Help me think this epic through. Explore the code, ask what is unclear, and weigh a few approaches with me. Change no code.

{prompt}`,
  split: `You are the planner of this epic. Explore the code and settle on an approach. Change no code: other agents will do that.

{prompt}`,
  subtasks: `Once the approach is settled, and unless there is a plan already, write it to a Markdown file in this worktree and attach it with bough's update_task tool (task "{id}", plan: the file).

Then split the work into subtasks that each fit one sitting and leave the project working. Make each with create_task: parent "{id}", backlog true, a title, and a prompt that stands alone. They run in the order that you make them. Give \`after: ["none"]\` to one that can start at once beside the others, or the ids of just those that it needs. Then end your turn.`,
  epic: 'This is one subtask of the epic "{epic}". Do only this part; other agents have the rest.',
  unattended:
    "Nobody is watching, so decide for yourself and ask no questions. When the work is finished and tested, call bough's wrap_up tool (or run `bough wrap-up`) and end your turn: that lands it, and lets the next subtasks start. If you cannot finish, say why and do not call it.",
  untitled:
    "This task has no proper title yet. Once you know what it is about, give it one of a few words with bough's update_task tool.",
  withPlan: 'The plan:\n\n{plan}',
  pr: "Commit what is pending, push this branch, and open a draft pull request against {base}, with a title and description written from the real diff. Then call bough's wrap_up tool with action pr and the URL as the summary.",
};

export type TemplateName = keyof typeof TEMPLATES;

export const TEMPLATE_USES: Record<TemplateName, string> = {
  implement: 'Opens the first prompt of a task that is to be built at once',
  plan: 'Opens that of a feature with no plan',
  brainstorm: 'Opens that of an epic with no plan',
  split: 'Opens that of an epic that has a plan, or is unattended',
  subtasks: 'Follows either for an epic: how to make its subtasks',
  epic: 'Added for a subtask',
  unattended: 'Added for a subtask of an unattended epic',
  untitled: 'Told to the agent of a task that was started with no title or prompt',
  withPlan: 'Added where the task or its epic has a plan',
  pr: 'Sent when you wrap a task up as a pull request',
};
