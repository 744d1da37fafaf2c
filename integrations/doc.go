// Package integrations holds the rules and examples for build systems. Its tests
// use exelink as people do: installed, from outside the checkout.
package integrations
