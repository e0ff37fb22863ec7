//! The growing grammar.

use rstest::rstest;

use crate::output;

#[rstest]
#[case::quoted_literals_are_split(r#"/stat -> "i am" ident^x { /print x }; i   am here"#, "here")]
#[case::restating("/stat -> a { /print 1 }; a; /stat -> a { /print 2 }; a", "1|2")]
#[case::left_recursion(
    r#"/e -> int^n { /return n }
       /e -> e^a "-" int^b { /return a - b }
       /stat -> calc e^v { /print v }
       calc 10 - 3 - 2"#,
    "5"
)]
#[case::right_recursion(
    "/l -> { /return 0 }; /l -> x l^n { /return n + 1 }; /stat -> count l^n { /print n }
     count x x x",
    "3"
)]
#[case::recursive_action(
    r#"/num_e -> factorial "(" num_e^n ")" { /if n < 2 { /return 1 }; /return n * factorial(n - 1) }
       /print factorial(20)"#,
    "2432902008176640000"
)]
#[case::rule_that_states_rules(
    "/stat -> define ident^w int^n { /stat -> w { /print n } }
     define one 1; define two 2; two; one",
    "2|1"
)]
#[case::typed_expressions(
    r#"/stat -> f num_e^n "," string_e^s "," list_e^l { /print n, s, l.length }
       f 1 + 2 * 3, "a" & "b", { x } & { y }"#,
    "7 ab 2"
)]
#[case::statement_bead("/stat -> twice stat^s { s; s }; twice /print x", "x|x")]
#[case::nested_statement_lists(
    "/stat -> rep int^n statlist^b done { /for i = 1 to n { b } }
     rep 2
       /print a
       rep 2; /print b; done
     done",
    "a|b|b|a|b|b"
)]
#[case::overloading_by_tag(
    "/stat -> show metres^x { /print x, m }; /stat -> show seconds^x { /print x, s }
     /a = 3 as metres; /b = 4 as seconds; show a; show b",
    "3 m|4 s"
)]
#[case::half_a_pair_of_braces(
    r#"/open -> "{"; /stat -> f open^^o a "}" { /print o.1 }; f { a }"#,
    "{"
)]
#[case::listing(r#"/stat -> add int^a "+" int^b { }; /rules"#, r#"/stat -> add int^a "+" int^b"#)]
fn rules(#[case] source: &str, #[case] printed: &str) {
    assert_eq!(output(source), printed);
}

#[test]
fn on_a_tie_a_variable_wins_then_a_literal_then_a_class_then_any() {
    let source = r#"
        /stat -> is any^x { /print "any" }
        /stat -> is ident^x { /print "class" }
        /stat -> is word { /print "literal" }
        /stat -> is param^x { /print "variable" }
        is 3; is other; is word
        /word = 1; is word"#;
    assert_eq!(output(source), "any|class|literal|variable");
}

#[test]
fn a_scope_hides_rules_until_it_is_popped_or_deleted() {
    let source = "
        /stat -> a { /print outer }
        /push scope s; /stat -> a { /print inner }; a
        /pop scope; a
        /push scope s; a
        /delete scope s; a";
    assert_eq!(output(source), "inner|outer|inner|outer");
}
