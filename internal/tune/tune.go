// Package tune holds the words of tuning, and watches a best after its promotion. Package diagnose
// says what to change, proof whether that has won, and model searches where nothing is known.
// None of them does I/O.
package tune

// Status is how a run ended.
type Status string

// The ways a run can end.
const (
	OK       Status = "ok"
	Failed   Status = "failed"
	TimedOut Status = "timeout" // Seconds is a lower bound
	Wrong    Status = "wrong"   // it changed the answer
	Running  Status = "running" // handed out and not yet reported
)

// Purpose is why a run was made.
type Purpose string

// The reasons for a run.
const (
	Baseline Purpose = "original"
	Explore  Purpose = "candidate"
	Confirm  Purpose = "confirmation"
	Imported Purpose = "imported" // on other data: informs the search, never a proof
)

// Objective is what the search lowers.
type Objective string

// The objectives. The zero value means Time.
const (
	Time Objective = "time"
	Cost Objective = "cost" // memory × time
)
