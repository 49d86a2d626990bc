/** The approval rules as they were at any time. */
import { type AppName, matchesApp } from "@/lib/core/permissions/access";
import { plural } from "@/lib/core/text/words";
import type { Queryable } from "@/lib/platform/db/database";
import { defaultRule } from "@/lib/review/plans/review-model";
import type { ApprovalRule } from "@/lib/review/plans/review-tables";
import { approverInWords, costApprovalInWords } from "@/lib/review/plans/rule-words";
import { loadRules } from "@/lib/review/plans/rules";
import { type Logged, type Mark, overlaps, readLogged, type Span } from "./spans";

const SWITCHES = {
  resolveThreads: "every thread resolved",
  vouchedAuthor: "an author whom the forge vouches for",
  requireGate: "applied only by statehouse plan apply",
  secondOperator: "a second operator confirms a rollback",
};

export interface PastRule {
  pattern: string;
  /** Entries of earlier releases have none. */
  id?: string;
  approvals: number;
  highFindingApprovals: number;
  /** All else that it asks for, in words. */
  demands: string[];
  /** The log leaves open whether it held, or held like this. */
  doubtful?: true;
}

export type RuleSpan = Span<PastRule>;

function ruleOf(pattern: string, details: Logged["details"]): PastRule {
  const listed = (words: unknown): string[] => (words ? String(words).split("; ") : []);
  const approvals = Number(details.approvals);
  return {
    pattern,
    id: details.ruleId?.toString(),
    approvals,
    highFindingApprovals: Number(details.highFindingApprovals ?? approvals),
    demands: [
      ...listed(details.approvers),
      ...listed(details.costApprovals),
      ...(details.requiredChecks ? [`required checks: ${details.requiredChecks}`] : []),
      ...Object.entries(SWITCHES).flatMap(([name, words]) => (details[name] ? [words] : [])),
    ],
  };
}

function asLogged({ id, pattern, approvers, costApprovals, requiredChecks, ...rest }: ApprovalRule): PastRule {
  return ruleOf(pattern, {
    ...rest,
    ruleId: id,
    approvers: approvers.map(approverInWords).join("; "),
    costApprovals: costApprovals.map(costApprovalInWords).join("; "),
    requiredChecks: requiredChecks.join(", "),
  });
}

export function ruleInWords({ approvals, highFindingApprovals, demands }: Omit<PastRule, "pattern">): string {
  const high = highFindingApprovals > approvals ? `, or ${highFindingApprovals} with a high finding` : "";
  return [plural(approvals, "approval") + high, ...demands].join("; ");
}

/** An upgrade put a backslash before some commas, and recorded nothing. */
function keyOf(pattern: string): string {
  return pattern.replaceAll("\\,", ",");
}

class RuleReplay {
  readonly spans: RuleSpan[] = [];
  readonly open = new Map<string, RuleSpan>();
  /** The patterns that may have been changed to others, without the log saying which. */
  private readonly suspects = new Set<string>();
  private lastRename?: Mark;

  constructor(private readonly today: ReadonlyMap<string, PastRule>) {}

  end(key: string, until: Mark): void {
    const span = this.open.get(key);
    if (span) span.until = until;
    this.open.delete(key);
    this.suspects.delete(key);
  }

  begin(value: PastRule, from: Mark): void {
    this.end(keyOf(value.pattern), from);
    const span = { value, from };
    this.spans.push(span);
    this.open.set(keyOf(value.pattern), span);
  }

  /**
   * An earlier release named only a changed rule's new pattern. Its old one is that of any rule that is not known to
   * have stayed: one that is next changed may have gone, and another have taken its pattern.
   */
  endRenamed(key: string, mark: Mark, later: Logged[]): void {
    const candidates = [...this.open].flatMap(([other, { value }]) => {
      const next = later.find(({ subject }) => keyOf(subject) === other);
      const stayed = next ? next.action === "rule.delete" : this.today.has(other);
      return value.id || stayed || other === key ? [] : other;
    });
    this.lastRename = mark;
    const isCertain = candidates.length === 1 && !this.open.has(key);
    for (const other of candidates) {
      if (isCertain) this.end(other, mark);
      else if (!this.suspects.has(other)) {
        this.begin({ ...(this.open.get(other) as RuleSpan).value, doubtful: true }, mark);
        this.suspects.add(other);
      }
    }
  }

  follow({ action, subject, details, mark, literalCommas }: Logged, later: () => Logged[]): void {
    const rule = ruleOf(subject, details);
    const key = keyOf(subject);
    if (action === "rule.update" && (!this.open.has(key) || this.suspects.has(key))) {
      const [formerKey] = [...this.open].find(([, { value }]) => rule.id && value.id === rule.id) ?? [];
      if (formerKey === undefined) this.endRenamed(key, mark, later());
      else this.end(formerKey, mark);
    }
    const doubtful = (literalCommas && subject.includes(",")) || Number.isNaN(rule.approvals);
    if (action === "rule.delete") this.end(key, mark);
    else this.begin({ ...rule, ...(doubtful && { doubtful }) }, mark);
  }

  /** Where the log does not lead to today's rules, nobody can say when they came to differ. */
  settle(): RuleSpan[] {
    for (const key of [...this.suspects]) if (this.lastRename && !this.today.has(key)) this.end(key, this.lastRename);
    const agrees = (key: string): boolean => {
      const [logged, stored] = [this.open.get(key)?.value, this.today.get(key)];
      return logged !== undefined && stored !== undefined && ruleInWords(logged) === ruleInWords(stored);
    };
    for (const [key, span] of this.open)
      if (!agrees(key)) Object.assign(span, { value: { ...span.value, doubtful: true }, until: "unknown" });
    for (const [key, rule] of this.today)
      if (!agrees(key)) this.spans.push({ value: { ...rule, doubtful: true }, from: "unknown" });
    return this.spans;
  }
}

export function replayRules(entries: Logged[], today: ApprovalRule[]): RuleSpan[] {
  const replay = new RuleReplay(new Map(today.map((rule) => [keyOf(rule.pattern), asLogged(rule)])));
  for (const [index, entry] of entries.entries()) replay.follow(entry, () => entries.slice(index + 1));
  return replay.settle();
}

/** One statement, so that the log and the rules are of one moment. */
export async function loadRuleHistory(db: Queryable): Promise<RuleSpan[]> {
  const actions = ["rule.create", "rule.update", "rule.delete"];
  const [entries, today] = await Promise.all([readLogged(db, actions), loadRules(db)]);
  return replayRules(entries, today);
}

export interface RuleThen {
  /** Null if the log does not say what was in force. */
  approvals: number | null;
  words: string;
  /** The audit entries that set it. The default has none. */
  entries: number[];
}

/** As `strictestRule` would have had it at that time. */
export function ruleAt(history: RuleSpan[], app: AppName, at: Date): RuleThen {
  const covers = ({ pattern, doubtful }: PastRule): boolean =>
    matchesApp(pattern, app) || (doubtful === true && matchesApp(keyOf(pattern).replaceAll(",", "\\,"), app));
  const spans = history.filter((span) => overlaps(span, at, at) && covers(span.value));
  const rules = spans.map(({ value }) => value);
  const entries = spans.flatMap(({ from }) => (from === "unknown" ? [] : (from.entry ?? [])));
  if (rules.some(({ doubtful }) => doubtful)) return { approvals: null, words: "Not known", entries };
  if (rules.length === 0)
    return {
      approvals: defaultRule.approvals,
      words: `${ruleInWords({ ...defaultRule, demands: [] })} (default)`,
      entries,
    };
  const strictest = {
    approvals: Math.max(...rules.map(({ approvals }) => approvals)),
    highFindingApprovals: Math.max(...rules.map(({ highFindingApprovals }) => highFindingApprovals)),
    demands: [...new Set(rules.flatMap(({ demands }) => demands))],
  };
  return { approvals: strictest.approvals, words: ruleInWords(strictest), entries };
}
