// Relies on Go's own SIGSEGV handler, then leaves through libc.
package main

// #include <stdlib.h>
import "C"
import "fmt"

func main() {
	done := make(chan bool)
	go func() {
		defer func() { done <- recover() != nil }()
		var missing *int
		*missing = 1
	}()
	fmt.Println("recovered", <-done)
	C.exit(7)
}
