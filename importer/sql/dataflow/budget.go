package dataflow

// resourceBudget limits the time and memory of one statement. It stops SQL such as a chain of SELECT *, *, which doubles in
// width at each step.
type resourceBudget struct {
	remainingStepCount int // time: a step is about one column visited
	remainingCellCount int // memory: a cell is a column, a value or a column pair, about 60 bytes
}

// A budget is a base amount, plus an amount for each byte of the statement and each known column of its tables.
const (
	baseSteps, stepsPerByte, stepsPerColumn = 30_000_000, 16, 16
	baseCells, cellsPerByte, cellsPerColumn = 2_000_000, 2, 4
)

func newBudget(sqlLength int) resourceBudget {
	return resourceBudget{baseSteps + stepsPerByte*sqlLength, baseCells + cellsPerByte*sqlLength}
}

// GrantForColumns increases the budget for a table with columnCount known columns.
func (b *resourceBudget) GrantForColumns(columnCount int) {
	b.remainingStepCount += stepsPerColumn * columnCount
	b.remainingCellCount += cellsPerColumn * columnCount
}

// BudgetExceededPanic is the panic value that aborts a statement that is too complex.
type BudgetExceededPanic struct{}

// ChargeSteps deducts steps from the time budget, and panics with BudgetExceededPanic if it is exhausted.
func (b *resourceBudget) ChargeSteps(steps int) {
	b.remainingStepCount -= steps
	if b.remainingStepCount < 0 {
		panic(BudgetExceededPanic{})
	}
}

// ChargeCells deducts cells from the memory budget, and panics with BudgetExceededPanic if it is exhausted. Call it before
// allocating.
func (b *resourceBudget) ChargeCells(cells int) {
	b.remainingCellCount -= cells
	if b.remainingCellCount < 0 {
		panic(BudgetExceededPanic{})
	}
}
