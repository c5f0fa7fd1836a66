package display

import (
	"strconv"
	"strings"

	"hive-advise/internal/job"
)

// Reason words a reason that is about a job, with the remedy where there is one.
func Reason(r job.Reason, jobID string) string {
	return strings.NewReplacer("{step}", "the step at "+r.Where, "{subject}", r.Subject, "{job}", jobID).Replace(wording(r.Cause))
}

// Reasons words several.
func Reasons(reasons []job.Reason, jobID string) string {
	words := make([]string, len(reasons))
	for i, r := range reasons {
		words[i] = Reason(r, jobID)
	}
	return strings.Join(words, "; ")
}

func wording(cause job.Cause) string {
	const sampleAgain = "; run `hive-advise sample {job}`"
	switch cause {
	case job.NewJob:
		return "the job is new"
	case job.HasNoBest:
		return "the job has no best"
	case job.UsesBest:
		return "tuned with"
	case job.TriesCandidate:
		return "learning: trying"
	case job.TimesOriginal:
		return "learning: timing the original"
	case job.ControlRun:
		return "control run: the original arguments are used this once, to measure what the best saves"
	case job.OwnFault, job.KeyObstacle:
		return "{subject}"
	case job.Disabled:
		return "passed through: HIVE_ADVISE_DISABLE is set"

	case job.Observed:
		return "the job is in observe mode; run `hive-advise mode {job} apply`"
	case job.Resting:
		return "the job's last tuned call did not end well; tuning goes on once it has succeeded untuned"
	case job.Unchecked:
		return "Hive has not yet been asked about the tables that this SQL writes; run `hive-advise check {job}`"
	case job.NoResumableStep:
		return "{subject}. If the whole job may run twice, run `hive-advise vouch {job}`; to tune it with no fallback, `hive-advise fallback {job} off`"
	case job.HidesErrors:
		return "this Hive hides errors when it is silent, and the call carries on after them, so a failed run " +
			"would look like a success; remove -S, or use -f without hive.cli.errors.ignore"
	case job.NoQuery:
		return "no statement of the call runs a query"
	case job.KeyChangedAnswer:
		return "{subject} has changed this job's answer" + sampleAgain
	case job.AnswerDependsOnPlan:
		return "the job's answer depends on its plan, so only resource-class values apply" + sampleAgain
	case job.SQLChanged:
		return "the SQL has changed, so plan-class values wait for a new proof" + sampleAgain
	case job.MasterIsShared:
		return "all steps share one application master, whose values can be changed only for the whole call"

	case job.UnknownEffects:
		return "{step} {subject}, so it could not be run again after a failure"
	case job.SessionLost:
		return "a new session could not be brought to where {step} starts"
	case job.TemporaryTable:
		return "a new session could not take over at {step}, as it would lack the temporary table {subject}"
	case job.SeparateMoves:
		return "{step} has several targets, and may fill one before it fails on another"
	case job.WritesThroughHandler:
		return "{step} writes through a storage handler, which may keep some rows of a failed run"
	case job.WritesInsertOnly:
		return "{step} writes an insert-only table, in which a failed run leaves files that readers outside Hive would see"
	case job.NoEvidence:
		return "Hive would not show what {step} had stored if it failed, as the call is silent, its log is off, or it stores a CTE first"
	case job.UnsureClient:
		return "the real hive may be either client; set client in config.yml"
	case job.InInitFile:
		return "an init file does work before {step}, and would do it again"
	case job.DisputedEnd:
		return "the client may end a statement elsewhere than it seems to, at or before {step}; take quotes and semicolons out of its comments"
	case job.SharesLine:
		return "{step} shares a line with a comment or another statement, and this client goes by lines"
	case job.SeveralScripts:
		return "{step} is in a script that cannot be replaced by a copy here; give it by -f"
	case job.EchoesStatements:
		return "-v would print the SETs that {step} needs"
	case job.UnknownSettings:
		return "{step} follows a RESET, so its own values are not known"
	case job.UnknownOriginal:
		return "the site's value of {subject} is not known, so it could not be put back behind {step}; run `hive-advise check {job}`"
	case job.AwkwardValue:
		return "the value of {subject} holds a quote or semicolon, so it cannot be SET for {step}"
	case job.BreaksRule:
		return "at {step}, {subject}"

	case job.BaselineChanged:
		return "the call's own tunable values have changed"
	case job.Adopted:
		return "the script now sets its values itself"
	case job.StoppedWinning:
		return "it has stopped winning against the original"
	case job.OriginalSucceeded:
		return "a tuned run failed where the original succeeded"
	case job.FailedForGood:
		return "a tuned run failed"
	case job.StruckTwice:
		return "two runs with it have hung, been killed or failed"
	case job.Outgrown:
		return "a step now reads over twice as much as its values were chosen for"

	case job.FallbackOff:
		return "fallback is off"
	case job.MayHaveStored:
		return "Hive does not show that the failed step stored nothing"
	case job.HasPrinted:
		return "it had already printed rows"
	case job.UntunedStep:
		return "the step that failed was not tuned"
	case job.Interrupted:
		return "it was interrupted"
	}
	return ""
}

// Finding words a finding in one line.
func Finding(f job.Finding) string {
	where := "the whole call"
	if f.Line > 0 {
		where = "line " + strconv.Itoa(f.Line)
	}
	return Line(where + ", " + string(f.Rule) + ": " + f.Evidence + "; " + f.Fix)
}
