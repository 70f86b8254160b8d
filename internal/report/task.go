package report

import (
	"cmp"

	"github.com/hotasm/hotasm/internal/profile"
)

// Task is who ran and when, as exactly as the keys tell.
type Task struct {
	Comm          string
	PID, TID, CPU int32
	Time          uint64 // the start of a slice
	// ThreadName goes with TID, and ProcessName with PID.
	ThreadName, ProcessName string
}

// taskID is an index among the distinct tasks of a report.
type taskID int32

// noTask stands for those that the filters reject.
const noTask taskID = -1

// sortTasks returns the distinct tasks of some labels, and which of them each one has.
func (q *Query) sortTasks(labels []profile.Labels) (tasks []Task, taskOf []taskID) {
	keys := setOf(q.Keys)
	threads, processes := lastNames(labels)
	ids := map[Task]taskID{}
	for _, l := range labels {
		if !q.Tasks.KeepsTask(l.PID, l.TID, l.Comm) {
			taskOf = append(taskOf, noTask)
			continue
		}
		task := Task{CPU: l.CPU, Time: l.Time}
		if keys.has(1 << Comm) {
			task.Comm = l.Comm
		}
		if keys.has(1<<PID | 1<<TID) {
			task.TID, task.ThreadName = l.TID, threads[l.TID].Comm
		}
		if keys.has(1 << TGID) {
			task.PID, task.ProcessName = l.PID, cmp.Or(threads[l.PID].Comm, processes[l.PID].Comm)
		}
		if _, known := ids[task]; !known {
			ids[task] = taskID(len(tasks))
			tasks = append(tasks, task)
		}
		taskOf = append(taskOf, ids[task])
	}
	return tasks, taskOf
}

// lastNames returns the labels of the latest sample of each thread and of each process. A process goes by the name
// of its first thread, if that was sampled.
func lastNames(labels []profile.Labels) (threads, processes map[int32]profile.Labels) {
	threads, processes = map[int32]profile.Labels{}, map[int32]profile.Labels{}
	later := func(a, b profile.Labels) bool {
		return cmp.Or(cmp.Compare(a.Latest, b.Latest), cmp.Compare(a.Comm, b.Comm)) > 0
	}
	for _, l := range labels {
		if later(l, threads[l.TID]) {
			threads[l.TID] = l
		}
		if later(l, processes[l.PID]) {
			processes[l.PID] = l
		}
	}
	return threads, processes
}
