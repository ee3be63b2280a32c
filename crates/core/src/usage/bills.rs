use std::collections::{BTreeMap, HashMap};
use std::ptr;

use super::{Cost, Prices, Usage};
use crate::tree::PromptTree;

/// All that is charged to one response, its advisors included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bill {
    pub usage: Usage,
    pub cost: Cost,
}

impl Prices {
    /// By the response's `n`, where its tokens are known. The tokens add up to the prompt's.
    pub fn by_response(&self, tree: &PromptTree) -> BTreeMap<u32, Bill> {
        let numbers: HashMap<_, _> =
            tree.responses().map(|(event, response)| (ptr::from_ref(response), event.n)).collect();
        let mut bills = BTreeMap::<u32, Bill>::new();
        for charge in tree.charges() {
            let bill = bills.entry(numbers[&ptr::from_ref(charge.response)]).or_default();
            bill.usage += charge.usage;
            bill.cost += self.of_charge(&charge);
        }
        bills
    }
}
