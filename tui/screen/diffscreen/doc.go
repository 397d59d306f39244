// Package diffscreen shows a store's generations and the changes between them.
package diffscreen
