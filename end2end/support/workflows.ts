/** The parts of the API's types that the tests read, and shorthands for workflows. */

export interface Step {
  id: string;
  type: string;
  cell?: string;
  needs?: string[];
  [key: string]: unknown;
}

export interface Workflow {
  name: string;
  steps: Step[];
  [key: string]: unknown;
}

export interface WorkflowDetail {
  definition: Workflow;
  revision: number;
}

export interface Run {
  id: number;
  status: string;
  started_at: string;
}

export function script(id: string, cell?: string, command = "true", more: Partial<Step> = {}): Step {
  return { id, type: "script", cell, with: { command }, ...more };
}

/** A workflow with one script, `work`. */
export function single(name: string, command = "true", more: Partial<Workflow> = {}): Workflow {
  return { name, steps: [script("work", "A1", command)], ...more };
}

/** A command that keeps its step running until the test creates `file`. */
export function waitFor(file: string): string {
  return `until [ -e '${file}' ]; do sleep 0.05; done`;
}

export function designerPath(name: string): string {
  return `/workflows/${encodeURIComponent(name)}`;
}
